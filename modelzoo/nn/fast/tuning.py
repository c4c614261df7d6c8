"""Variables for a process that runs models. They act only if set before it starts."""

PROCESS_VARIABLES = {
    # Training frees and takes gigabytes at each step. Kept in the heap, they are not faulted in anew.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
    # Huge pages for the whole heap. torch's own switch for them fragments it, and memory grows at every step.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    # In bf16, oneDNN keeps a plan for each of the last 1,024 shapes. Ours seldom repeat, and the plans pin gigabytes.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
    # Threads that spin for long starve each other once another process wants a core.
    "GOMP_SPINCOUNT": "10000",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}

"""Which parts of the installation a job needs. One that needs none runs no model, and takes no GPU."""

from modelzoo.jobs.params import AnnotateParams, JudgeParams
from modelzoo.models import Job
from modelzoo.systems.applied import ENDPOINT, HUB


def parts_for(job: Job) -> list[str]:
    if job.kind == "annotate":
        return {"grounding": [], "amr": ["models", "amr"]}.get(AnnotateParams.from_dict(job.params).layer, ["models"])
    return ["models"] if runs_a_model(job) else []


def runs_a_model(job: Job) -> bool:
    if job.kind == "generate":
        return job.run is not None and job.run.asked.kind != ENDPOINT
    if job.kind == "judge":
        params = JudgeParams(**job.params)
        return params.kind == HUB or (params.kind != ENDPOINT and params.model == "embedding")
    return job.kind not in ("import_corpus", "score")

"""Well-known families of models, and the names by which they and their makers go."""

import re
from typing import NamedTuple


class Family(NamedTuple):
    pattern: str  # found in a system's name, in lower case
    names: str  # that mean nothing else
    everyday_names: str = ""  # that are also words, people or firms known for other things


FAMILIES = (
    Family(
        r"gpt(?!.?(?:j|neo|4all))|openai|davinci|^o\d\b", "ChatGPT, GPT, OpenAI, Open AI, ЧатGPT, チャットGPT, 챗GPT"
    ),
    Family(r"claude|anthropic", "Anthropic, claude.ai, Антропик, 克劳德, クロード, 클로드", "Claude, Клод"),
    Family(
        r"gemini|gemma|\bbard\b|\bpalm|bison|flan|meena|lamda",
        "DeepMind, LaMDA, 谷歌, グーグル, 구글, ジェミニ, 제미나이",
        "Gemini, Gemma, Bard, PaLM, Meena, Google, Гугл",
    ),
    Family(r"llama|blenderbot", "CodeLlama, TinyLlama, BlenderBot, MetaAI, Meta Platforms, Facebook AI", "Llama, Meta"),
    Family(r"vicuna", "LMSYS, Large Model Systems Organization", "Vicuna, Llama"),
    Family(r"alpaca|guanaco|koala", "", "Alpaca, Guanaco, Koala, Stanford"),
    Family(r"m[ia]\w{0,3}[sx]tral|codestral", "Mixtral, Codestral, MistralAI", "Mistral, Le Chat"),
    Family(r"qwen|qwq|tongyi", "Qwen, QwQ, Tongyi Qianwen, 通义千问, 通义, 千问, 阿里云, 阿里巴巴", "Alibaba"),
    Family(r"deepseek", "DeepSeek, 深度求索"),
    Family(r"glm|zhipu", "ChatGLM, Zhipu, 智谱清言, 智谱", "GLM"),
    Family(r"ernie|wenxin", "文心一言, 百度", "Ernie, Baidu"),
    Family(r"kimi|moonshot", "月之暗面", "Kimi, Moonshot"),
    Family(r"\byi\b", "01.AI, 零一万物", "Yi"),
    Family(r"baichuan", "Baichuan, 百川智能"),
    Family(r"\bphi\b|wizardlm|dialogpt|copilot", "WizardLM, DialoGPT, 微软", "Phi, Copilot, Microsoft"),
    Family(r"grok", "", "Grok, xAI"),
    Family(r"^command|cohere|\baya\b", "", "Command R, Coral, Aya, Cohere"),
    Family(r"falcon", "Technology Innovation Institute", "Falcon, TII"),
    Family(r"smollm|zephyr", "SmolLM, HuggingFace, Hugging Face", "Zephyr"),
    Family(r"olmo|tulu", "OLMo, Allen Institute for AI, Ai2", "Tulu"),
    Family(r"pythia|gpt.?(?:j|neo)", "EleutherAI, GPT-NeoX, GPT-J", "Pythia"),
    Family(r"oasst|open.?assistant", "OpenAssistant, LAION", "Open Assistant"),
    Family(r"dolly|dbrx", "DBRX", "Dolly, Databricks"),
    Family(r"\bmpt\b", "MosaicML", "MPT"),
    Family(r"jamba|jurassic|ai21", "AI21 Labs, AI21", "Jamba"),
    Family(r"luminous", "Aleph Alpha"),
    Family(r"nemotron", "Nemotron", "Nvidia"),
    Family(r"gigachat|yandex", "GigaChat, ГигаЧат, YandexGPT", "Sber, Сбер, Yandex, Яндекс"),
)


def families_of(system: str) -> list[Family]:
    words = re.sub(r"(?<=[a-z]{2})(?=\d)(?!21|4all)|_", " ", system.casefold())  # so that \b ends "phi" in "phi3"
    return [family for family in FAMILIES if re.search(family.pattern, words)]


def split_names(names: str) -> list[str]:
    return names.split(", ") if names else []

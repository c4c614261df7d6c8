"""What to tell and to ask about a file that is not Unicode. Its code page cannot be known from its bytes."""

import codecs

from evaluation.importing.choices import Setting
from evaluation.importing.doubts import Answer, Doubt, Unsure
from groundhog_common.errors import InputError
from groundhog_common.files import WESTERN, File, Text
from groundhog_common.text import quoted

COMMON = {
    WESTERN: "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac-roman": "Western, from a Mac",
}


def text_of(file: File, chosen: str) -> Text:
    encoding = codec_named(chosen) if chosen else WESTERN
    text = file.decoded(encoding)
    if text.is_unicode or (text.encoding == encoding and not text.is_damaged if chosen else text.is_western):
        return text
    if chosen:
        raise InputError(f"{file.name} is neither Unicode nor {chosen}. Give another encoding, or save it as UTF-8.")
    # Each is offered with the words as it would read them.
    readings = {name: words_of(Text(file.data[:1_000_000], name, is_damaged=False), 2) for name in COMMON}
    answers = [
        Answer(f"it is {COMMON[name]} {words}".strip(), (Setting("encoding", name, file=file.name),))
        for name, words in readings.items()
        if "\ufffd" not in words
    ]
    raise Unsure([Doubt(file.name, "It is not Unicode. Save it as UTF-8, or say which encoding it has.", answers)])


def codec_named(name: str) -> str:
    try:
        "a".encode(name)  # refuses those that are not for text, such as base64
        return codecs.lookup(name).name
    except (LookupError, ValueError) as error:
        raise InputError(f"{name!r} is not an encoding. Common ones are {', '.join(COMMON)}.") from error


def words_of(text: Text, most: int) -> str:
    return ", ".join(quoted(word, 20) for word in text.words_beyond_ascii(50)[:most])


def encoding_note(name: str, text: Text) -> str:
    return (
        f"{name} is not Unicode, and was read as {text.encoding}: {words_of(text, 5)}. If these words are wrong, "
        "give its encoding, in the preview or with --encoding."
    )

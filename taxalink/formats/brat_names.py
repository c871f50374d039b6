"""A note's name as the name of its files in a brat folder, and back."""

import re
from pathlib import Path

_ESCAPES = "2E|3C|3E|3A|22|2F|5C|7C|3F|2A|25"
# What some system allows in no file's name, and a % that would be read back as one of those.
_UNSAFE = re.compile(rf'^\.|[<>:"/\\|?*]|%(?={_ESCAPES})')
_ESCAPED = re.compile(f"%({_ESCAPES})")


def is_brat(folder: Path) -> bool:
    return any(folder.glob("[!.]*.ann"))


def escaped(name: str) -> str:
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)


def unescaped(stem: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), stem)

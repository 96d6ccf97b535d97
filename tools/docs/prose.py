"""Comments and docstrings as Markdown."""

import re
import textwrap

CODE_SPAN = re.compile(r"(``.+?``|`[^`]+`)", re.DOTALL)
# An underscore within a word, and a sign between spaces, are already plain text.
MARKUP = re.compile(r"\\|(?<! )\*|\*(?! )|(?<!\w)_|<(?=[\w/])|\](?=\()|^[*+>#]", re.MULTILINE)


def escaped(text: str) -> str:
    parts = CODE_SPAN.split(text)
    parts[::2] = [MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts)


def paragraph(text: str) -> str:
    """What is indented keeps its layout, unless it is a list."""
    if re.search(r"(?m)^ ", text) and not re.search(r"(?m)^ *- ", text):
        return f"```text\n{textwrap.dedent(text)}\n```"
    return escaped(textwrap.dedent(text))


def markdown(text: str) -> str:
    return "\n\n".join(map(paragraph, filter(None, re.split(r"\n{2,}", text.strip("\n")))))

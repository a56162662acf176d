"""What scrapers leave in lyrics, and the damage that text takes on its way through them."""

import html
import re
import unicodedata

from barsmith.corpus.song import Song, name_key

_CONTRIBUTORS = re.compile(r"\s*\d+ Contributors?(?:.{0,1500}? Lyrics|(?=\n)(?:\n.{0,200}){1,40}? Lyrics)?")
_TITLE_BEFORE_A_HEADING = re.compile(r"\s*.{1,300}? Lyrics(?=\[)")
_TITLE_LINE = re.compile(r"\s*(.{1,300}?) Lyrics(?=\n|[A-Z“\"(])")
_BLURB = re.compile(r"[^\[]{0,1500}?(?:…|\.\.\.) ?Read More\s*|[^\[\n]{60,1500}[.!?”\"]\s?(?=\[[A-Z])")
_EMBED = re.compile(r"(?:\d{1,4}(?:\.\dK)?)?(?<![ \t])Embed(?:Share URLCopyEmbedCopy)?\Z")
_TICKETS = re.compile(r"See [^\n]{1,80}? Live\n?Get tickets as low as \$\d[\d,.]{0,8}")
# Copied from the site by hand, the box is followed by three songs and their artists.
_SUGGESTIONS = re.compile(r"^You might also like\n(?:[^\n\[]{1,60}\n){6}(?=\[)", re.MULTILINE)
# A real line goes on after a space, and the box never does.
_ALSO_LIKE = re.compile(r"^You might also like\n|You might also like(?=[A-Z0-9\[(\"'‘’“\n]| x\d|\Z)", re.MULTILINE)
_TYPISTS_NOTE = re.compile(
    r"^\*.{0,200}(?:send corrections|corrections to|bonus track|\bsingle\b).*\n?",
    re.IGNORECASE | re.MULTILINE,
)
_BREAK_TAG = re.compile(r"<br ?/?>\n?|</p>", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:[biup]|em|strong|span|div)>|<a href=[^<>]{0,500}>|</a>|\x1b\[[\d;]{0,20}m")
_ENTITY = re.compile(r"&(?:amp|quot|apos|lt|gt|nbsp|[lr][sd]quo|#\d{2,5}|#x[0-9a-fA-F]{2,4});")

_LINE_BREAKS = re.compile("\r\n?|[\x0b\x0c\u2028\u2029]")
_INVISIBLE = re.compile("[\x00\x1a\xad\u200b\u2060\ufeff\ud800-\udfff]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_FOREIGN, _LATIN = "аеорсухіѕјАВЕКМНОРСТХονΑΒΕΗΙΚΜΝΟΡΤΧ", "aeopcyxisjABEKMHOPCTXovABEHIKMNOPTX"
_AS_LATIN = str.maketrans(_FOREIGN, _LATIN)
_LOOK_ALIKE = re.compile(f"(?<=[A-Za-z])[{_FOREIGN}]+|(?<![{_FOREIGN}])[{_FOREIGN}]+(?=['’]?[A-Za-z])")
_MOJIBAKE = re.compile("[\x80-\x9fÃÂ]|â€")
_MAX_NAME = 200


def without_junk(song: Song) -> Song:
    """A song that had any is marked as scraped."""
    title, lyrics = _name(song.title), _repaired(song.lyrics).strip()
    text = _without_the_top(lyrics, title)
    if "Embed" in text[-40:]:
        text = text[:-40] + _EMBED.sub("", text[-40:])
    if "Get tickets" in text:
        text = _TICKETS.sub("", text)
    if "You might also like" in text:
        text = _ALSO_LIKE.sub(_keeping_lines_apart, _SUGGESTIONS.sub("", text))
    if song.scraped and "*" in text:
        text = _TYPISTS_NOTE.sub("", text)
    return Song(_name(song.artist), title, text.strip(), song.scraped or text != lyrics)


def _keeping_lines_apart(box: re.Match[str]) -> str:
    before, after = box.string[box.start() - 1 : box.start()], box.string[box.end() : box.end() + 1]
    return "\n" if before.strip() and after.strip() else ""


def _without_the_top(text: str, title: str) -> str:
    top = _CONTRIBUTORS.match(text) or _TITLE_BEFORE_A_HEADING.match(text)
    if not top and (top := _TITLE_LINE.match(text)):
        is_the_title = name_key(title) and name_key(top[1]).endswith(name_key(title))
        top = top if is_the_title or text.endswith(("Embed", "EmbedCopy")) else None
    if not top:
        return text
    text = text[top.end() :].lstrip("\n")
    blurb = _BLURB.match(text)
    return text[blurb.end() :] if blurb else text


def _name(text: str) -> str:
    return " ".join(_repaired(text[: 2 * _MAX_NAME]).split())[:_MAX_NAME]


def _repaired(text: str) -> str:
    if "<" in text or "\x1b" in text:
        text = _MARKUP.sub("", _BREAK_TAG.sub("\n", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        if _MOJIBAKE.search(text):
            import ftfy

            text = "\n".join(line if line.isascii() else ftfy.fix_encoding(line) for line in text.split("\n"))
        text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
        if re.search(f"[{_FOREIGN}]", text):
            text = _LOOK_ALIKE.sub(lambda letters: letters[0].translate(_AS_LATIN), text)
    return _LINE_BREAKS.sub("\n", text)

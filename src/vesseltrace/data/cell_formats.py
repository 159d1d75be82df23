"""A workbook's cell as text, under its number format.

openpyxl gives a format's code and doesn't apply it. This covers the formats of a study's records:
padding, decimals, grouping, percentages, literal text and dates. Under any other, a number is
written in full.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal

# Quoted or escaped text, padding, a colour or locale, a field of a date, digits, or one character.
TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*]|AM/PM|General|y+|m+|d+|h+|s+|[#0?][#0?,]*(?:\.[#0?]*)?|.',
    re.IGNORECASE,
)
# Excel shows these as the viewer's system does, so they are written as ISO 8601.
SYSTEM_DATES = ("mm-dd-yy", "m/d/yy h:mm", "[$-F800]", "[$-F400]", "[$-x-sys")
EXCEL_DIGITS = 15


def displayed(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.{EXCEL_DIGITS}g}"), number_format)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in number_format)
    if isinstance(value, time):
        return _moment(datetime.combine(date.min, value), number_format)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
        return _moment(moment, number_format)
    return str(value)


def _number(value: Decimal, number_format: str) -> str:
    sections = number_format.split(";")  # for positive numbers, negative ones and zero
    section = 1 if value < 0 else 2 if value == 0 else 0
    tokens = TOKEN.findall(sections[section if section < len(sections) else 0])
    patterns = [token for token in tokens if token[0] in "#0?"]
    has_condition = any(token.startswith(("[<", "[>", "[=")) for token in tokens)
    if not patterns or has_condition or {"E", "e", "/"} & set(tokens):
        return f"{value:f}"
    sign = "-" if value < 0 and len(sections) == 1 else ""
    digits = _digits(abs(value) * 100 ** tokens.count("%"), "".join(patterns))
    # A format such as 00-000 deals the digits out from the right; the first group takes the rest.
    groups = []
    for pattern in reversed(patterns[1:]):
        digits, group = digits[: -len(pattern)], digits[-len(pattern) :]
        groups.append(group)
    groups.append(digits)
    return sign + "".join(groups.pop() if t in patterns else _literal(t) for t in tokens).strip()


def _digits(value: Decimal, pattern: str) -> str:
    before, point, after = pattern.partition(".")
    rounded = value.scaleb(len(after)).to_integral_value(ROUND_HALF_UP).scaleb(-len(after))
    whole, _, decimals = f"{rounded:{',' * (',' in before)}.{len(after)}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return whole.zfill(before.count("0")) + point * bool(decimals) + decimals


def _moment(moment: datetime, number_format: str) -> str:
    if number_format.startswith(SYSTEM_DATES):
        clock = f"{moment:%H:%M:%S}" if moment.time() != time.min else ""
        day = moment.date().isoformat() if moment.date() != date.min else ""
        return f"{day} {clock}".strip()
    tokens = TOKEN.findall(number_format.split(";")[0])
    codes = [token.lower() for token in tokens]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    text = ""
    for index, code in enumerate(codes):
        before = [c[0] for c in codes[:index] if c[0] in "ymdhs"][-1:]
        after = [c[0] for c in codes[index + 1 :] if c[0] in "ymdhs"][:1]
        month_or_minute = moment.minute if before == ["h"] or after == ["s"] else moment.month
        numbers = {"d": moment.day, "m": month_or_minute, "h": hour, "s": moment.second}
        names = {"ddd": "%a", "dddd": "%A", "mmm": "%b", "mmmm": "%B", "am/pm": "%p"}
        if code in names:
            text += moment.strftime(names[code])
        elif code[0] == "y":
            text += moment.strftime("%y" if len(code) <= 2 else "%Y")
        elif code[0] in numbers:
            text += f"{numbers[code[0]]:0{len(code)}}"
        else:
            text += _literal(tokens[index])
    return text


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency sign, then a locale
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    return token.removeprefix("\\").strip('"')

"""The words by which numbers and dates are written, in the commonest languages of the web."""

from decimal import Decimal
from typing import NamedTuple


def _numbered(*languages: str, start: int, step: int = 1) -> dict[str, int]:
    """Each language's words in rising order. Spellings of one word are joined by `/`."""
    return {
        spelling: start + step * place
        for language in languages
        for place, word in enumerate(language.split())
        for spelling in word.split("/")
    }


MONTHS = _numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
    "september/sept/sep october/oct november/nov december/dec",
    "januar/jänner februar märz april mai juni juli august september oktober/okt november "
    "dezember/dez",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "января/январе февраля/феврале марта/марте апреля/апреле мая/мае июня/июне июля/июле "
    "августа/августе сентября/сентябре октября/октябре ноября/ноябре декабря/декабре",
    start=1,
)

CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    start=0,
) | _numbered("twenty thirty forty fifty sixty seventy eighty ninety", start=20, step=10)

# These can stand behind a claim's figure, but are too often ordinary words to be checked in one.
LOOSE_NUMBERS = _numbered(
    "first/single/once second/twice/double/doubled/both/pair third/triple/tripled fourth "
    "fifth sixth seventh eighth ninth tenth/decade eleventh twelfth/dozen thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "un deux trois quatre cinq six sept huit neuf dix onze douze",
    "uno dos tres cuatro cinco seis siete ocho nueve diez undécimo doce",
    "один два/две три четыре пять шесть семь восемь девять десять",
    start=1,
) | {"century": 100}
SHARES = {"half": 50, "quarter": 25}  # in percent
HAN_DIGITS = _numbered("零/〇 一 二/两/兩 三 四 五 六 七 八 九", start=0)

# Powers of ten. A German "Billion" is an English trillion, but its plural tells them apart.
SCALES = _numbered(
    "thousand/thousands/tausend/mille/mil/mila/тыс/тысяч/тысячи/тысяча/千 "
    "million/millions/millionen/mio/mn/mln/millón/millones/milhão/milhões/milione/milioni/miljoen"
    "/млн/миллион/миллиона/миллионов/百万/百萬 "
    "billion/billions/bn/bln/milliarde/milliarden/mrd/milliard/milliards/bilhão/bilhões/miliardo"
    "/miliardi/miljard/млрд/миллиард/миллиарда/миллиардов/十亿 "
    "trillion/trillions/tn/billionen/billón/billones/трлн/万亿/兆/조",
    start=3,
    step=3,
) | {
    **{"hundred": 2, "lakh": 5, "crore": 7, "mil millones": 9, "千万": 7, "百亿": 10, "千亿": 11},
    **{"万": 4, "萬": 4, "만": 4, "亿": 8, "億": 8, "억": 8},
}
SCALE_LETTERS = {"k": 3, "m": 6, "b": 9, "t": 12}  # "5m" may be five metres, too


class Unit(NamedTuple):
    """`size` is in the dimension's base unit, so that 5 miles can stand behind 8 km."""

    dimension: str = ""
    size: Decimal = Decimal(1)


PERCENT = Unit("percent")
_UNITS = {
    ("percent", "1"): "%/percent/per cent/pct/prozent/pour cent/por ciento/por cento/per cento"
    "/procent/процент/процента/процентов/パーセント",
    ("points", "1"): "percentage point/percentage points/percentage-point/prozentpunkte/个百分点"
    "/pp/ppt/ppts",
    ("points", "0.01"): "basis point/basis points/basis-point/bps/bp",
    ("usd", "1"): "$/usd/dollar/dollars/dólares/美元/ドル",
    ("eur", "1"): "€/eur/euro/euros/欧元",
    ("gbp", "1"): "£/gbp",
    ("yen or yuan", "1"): "¥/jpy/cny/rmb/yen/yuan/円/元",
    ("inr", "1"): "₹/inr/rupees",
    ("length", "0.001"): "mm/millimetres/millimeters",
    ("length", "0.01"): "cm/centimetres/centimeters",
    ("length", "0.0254"): "in/inch/inches",
    ("length", "0.3048"): "ft/foot/feet",
    ("length", "1"): "m/metre/metres/meter/meters/米",
    ("length", "1000"): "km/kilometre/kilometres/kilometer/kilometers/公里/千米",
    ("length", "1609.344"): "mi/mile/miles",
    ("mass", "0.001"): "mg/milligrams",
    ("mass", "1"): "gram/grams",
    ("mass", "453.59237"): "lb/lbs",
    ("mass", "1000"): "kg/kilograms/千克",
    ("mass", "1e6"): "tonne/tonnes/ton/tons/tonnen/吨",
    ("power", "1e3"): "kw/kilowatts",
    ("power", "1e6"): "mw/megawatt/megawatts",
    ("power", "1e9"): "gw/gigawatt/gigawatts",
    ("energy", "1e3"): "kwh",
    ("energy", "1e6"): "mwh",
    ("energy", "1e9"): "gwh",
    ("energy", "1e12"): "twh",
}
UNITS = {
    name: Unit(dimension, Decimal(size))
    for (dimension, size), names in _UNITS.items()
    for name in names.split("/")
}

WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday", start=0)

ABOUT = (
    "about|around|roughly|approximately|approx\\.?|some|circa|c\\.|ca\\.|estimated|close to|~|≈"
    "|etwa|rund|ungefähr|environ|unos|unas|alrededor de|cerca de|около|约|約"
)
ABOVE = "over|more than|above|at least|exceed(?:s|ed|ing)?|über|mehr als|plus de|más de|более|超过"
BELOW = "nearly|almost|under|less than|fewer than|below|fast|knapp|près de|casi|почти|近"

RISE = (
    "rose|ris(?:e[sn]?|ing)|gr[eo]w(?:s|n|ing|th)?|increas(?:e[sd]?|ing)|up|higher|climb(?:s|ed|ing)?"
    "|jump(?:s|ed)?|surge[sd]?|soar(?:s|ed)|gain(?:s|ed)|expand(?:s|ed)|advanced|uptick"
    "|stieg(?:en)?|gestiegen|wuchs|anstieg|hausse|augment\\w+|aument\\w+|creci\\w+|вырос\\w*"
    "|增长|增加|上升"
)
FALL = (
    "fell|fall(?:s|en|ing)?|decreas(?:e[sd]?|ing)|declin(?:e[sd]?|ing)|down|lower|drop(?:s|ped|ping)?"
    "|shr[aiu]nk(?:s|ing)?|reduc(?:e[sd]?|tion)|slipped|slid|dip(?:s|ped)?|plunged|contracted"
    "|sank(?:en)?|gesunken|fiel(?:en)?|rückgang|baiss\\w+|recul\\w*|d[ie]s?minu\\w+|cayó|caída"
    "|снизил\\w*|下降|减少"
)
# What else makes a minus sign needless, as in "a loss of 120".
BELOW_ZERO = (
    "loss(?:es)?|los[et]|losing|deficits?|deficiency|negative|minus|below|less|fewer|used|outflows?"
    "|shortfall|drag|headwinds?|cuts?|contraction|charges?|unfavou?rabl[ey]|adverse(?:ly)?|burn\\w*"
    "|offset|hurt|subtract\\w*|consum\\w+|spen[dt]\\w*|paid|costs?|expenses?"
)

# Words that report a figure, and say nothing of what it measures.
REPORTING = """
    about according almost amount amounts annual approximately around back balance business came
    come company compared corporation data date disclosure document dollars earlier end ended ending
    entry equal equals figure figures filing financial firm fiscal full fy gives group item just
    last latest level line lists management meanwhile nearly over overall period periods previous
    prior puts report reports respectively roughly row said saw says show shown shows some stand
    stands statement statements states stood table under value versus vs went year yearly years yoy
"""
# Words that say how a figure was computed.
OPERATIONS = """
    average averaged mean sum combined together aggregate ratio proportion percentage percent points
    times change changed difference increase increased decrease decreased rose fell grew growth
    decline declined dropped higher lower accounted represented made
"""

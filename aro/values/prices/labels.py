"""What the words around an amount say of it. CLDR has no words for this."""

import re

from aro.values.multipliers import WORD, is_unit
from aro.values.prices.amounts import Amount

_PRICE = (
    r"price[sd]?|costs?|total|from|only|\w*preis|ab|prix|dès|partir\w*|precio|desde|prezzo|preço|pre[țţt]"
    r"|\w*prijs|vanaf|pris|fra|från|hinta|alkaen|cen[aoy]|od|ára?|kaina|hind|cijena|fiyat\w*|giá|harga"
    r"|цена|ціна|стоимость|итого|от|від|τιμή|السعر|قیمت|מחיר|ราคา|\w*(?:价格?|價格?|価格|가격)"
)
_CURRENT = (
    r"now|sale|special|offer|deal|our|your|current|today|only|jetzt|nur|maintenant|ahora|oferta|ora|agora"
    r"|por|nu|voor|teraz|nyní|naše|akční|сейчас|现价|特价"
)
_NOT_TO_PAY = (
    r"was|were|previously|formerly|saves?|savings?|instead of|statt|vorher|bisher|sparen|ersparnis|avant"
    r"|au lieu de|économisez|antes|ahorr[ao]s?|anziché|invece di|risparmi[ao]?|economize|bespaar|ušetříte"
    r"|было|экономия|原[价價]|[现現立]省"
)
_SECONDARY = (
    r"list|reg|regular|retail|original|old|rrp|msrp|mrp|compare|uvp|pvp|běžná|původní|старая|discount"
    r"|shipping|delivery|postage|versand\w*|livraison|envío|frete|over|deposit|pfand"
)
_LABEL = re.compile(
    rf"\b(?:(?P<not_to_pay>{_NOT_TO_PAY})|(?P<secondary>{_SECONDARY})|(?P<current>{_CURRENT}))\b",
    re.IGNORECASE,
)
_NAMES_PRICE = re.compile(rf"\b(?:{_PRICE}|{_CURRENT}|{_SECONDARY})\b", re.IGNORECASE)
_ENDS_IN_PRICE = re.compile(rf"\b(?:{_PRICE})(?:\W*[:：]|(?<=\w{{5}}))\W*$", re.IGNORECASE)
_SAVING_AFTER = re.compile(r" ?(?:%|(?:off|discount|rabatt|gespart|cashback|coupon)\b)", re.IGNORECASE)
_EXTRA_AFTER = re.compile(r" ?(?:shipping|delivery|postage|versand\w*|pfand|rrp|msrp|uvp)\b", re.IGNORECASE)
_PER = re.compile(rf"[ *]*(?:/|(?:per|pro|par|je|за) ) ?(?:{WORD}|$)", re.IGNORECASE)
_RATING = re.compile(r"out of$|stars?\b", re.IGNORECASE)
_INSTALMENTS = re.compile(r"\b(?:payments|instal?lments) of $", re.IGNORECASE)
_TIMES = re.compile(rf" ?(?:[x×](?: de)?|{WORD} ?=) ?", re.IGNORECASE)
_TAX = r"(?:vat|tax|gst|mwst|btw|dph|iva|ddv|pdv|tva|kdv|áfa|moms|ндс)"
_WITHOUT_TAX = (
    rf"(?:(?:\b(?:ex|exc|excl|exkl|excluding|zzgl|bez|brez|fără|sin|sem|без)\.?|\+) ?{_TAX}\b"
    r"|\b(?:ht|nett[oó]|iva (?:esclusa|excluido|no incluido)|kdv hariç)\b|（?税[抜別])"
)
_FREE = re.compile(
    r"\W*(?:free|gratis|grátis|gratuit[eo]?|kostenlos|zdarma|бесплатно|免费|無料)\W*", re.IGNORECASE
)
_REACH = 40  # how many characters before an amount its label may start


def is_not_to_pay(amount: Amount) -> bool:
    """A former price, a saving or a percentage."""
    is_negative = re.search(r"(?:(?<!\w)-|−)$", amount.before[-2:])
    is_percentage = amount.before.endswith("%") and not amount.sign  # as Turkish writes it
    return bool(
        is_negative or is_percentage or _SAVING_AFTER.match(amount.after) or _label(amount) == "not_to_pay"
    )


def is_secondary(amount: Amount) -> bool:
    """A list price or an extra charge. It is the price only where there is no other."""
    extra = _EXTRA_AFTER.match(amount.after)
    is_extra = extra is not None and (amount.is_last or bool(amount.after[extra.end() :].strip(" :")))
    is_added = not amount.is_first and amount.before.rstrip().endswith("+")
    return amount.is_former or is_extra or is_added or _label(amount) == "secondary"


def is_current(amount: Amount) -> bool:
    return _label(amount) == "current"


def names_price(amount: Amount) -> bool:
    """Whether a word such as `Price:` stands just before it."""
    return _ENDS_IN_PRICE.search(amount.before[-_REACH:]) is not None


def is_rate(amount: Amount) -> bool:
    """A unit price or an instalment: `$2/kg`, `1 l = 2 €`, `10x R$ 5`."""
    per = _PER.match(amount.after)
    is_per = per is not None and (per[0].rstrip()[-1] != "/" or amount.is_last or amount.after.endswith("/"))
    is_times = not amount.is_first and _TIMES.fullmatch(amount.before)
    return bool(is_per or is_times or _INSTALMENTS.search(amount.before[-_REACH:]))


def is_aside(amount: Amount) -> bool:
    return amount.before.rfind("(") > amount.before.rfind(")")


def adds_tax(amount: Amount) -> bool:
    """The second amount in `1,800円（税込1,980円）`."""
    return re.search(r"[(（] ?税込(?:価格)?[:： ]*$", amount.before[-_REACH:]) is not None


def is_before_tax(amount: Amount) -> bool:
    leads = amount.is_first or amount.before.rstrip().endswith(":")
    if leads and re.search(_WITHOUT_TAX, amount.before[-_REACH:], re.IGNORECASE):
        return True
    follows = re.match(rf"[ (]*{_WITHOUT_TAX}(?!:)", amount.after, re.IGNORECASE)
    return follows is not None


def is_bare_price(amount: Amount, has_rival: bool) -> bool:
    """Whether a number without a currency is a price, and not a quantity, a size or a rating."""
    before, after = amount.before.strip(" *:;"), amount.after.strip(" *;.")
    word = re.match(WORD, after)
    if (
        has_rival
        or _RATING.match(after)
        or (word and is_unit(word[0]) and not _PER.match(amount.after) and word[0] != "in")
    ):
        return False
    has_cents = bool(amount.cents or re.fullmatch(r"[^.]*\.\d\d|[^,]*,\d\d", amount.digits))
    is_named = bool(_NAMES_PRICE.search(before[-_REACH:]))
    if has_cents or (is_named and (not word or _is_abbreviation(word[0]))):
        return True
    if amount.is_first and not amount.is_last:
        return not before and after in ("-", "—", "~")
    is_alone = amount.is_first and not before
    return is_alone and (not after or _is_abbreviation(after) or bool(_PER.match(after)))


def follows_a_name(amount: Amount) -> bool:
    """In `Galaxy 15 999 €`, the 15 may be part of the name."""
    before = amount.before[-_REACH:].rstrip()
    return not amount.sign_leads and before[-1:].isalpha() and not _NAMES_PRICE.search(before)


def is_free(text: str) -> bool:
    return len(text) < _REACH and _FREE.fullmatch(text) is not None


def _is_abbreviation(word: str) -> bool:
    """It may be a currency that CLDR does not know."""
    return len(word) <= 3 and (word[0].isupper() or not word[0].isalpha()) and not is_unit(word)


def _label(amount: Amount) -> str | None:
    """The kind of the last label before the amount. A label does not reach across a sentence."""
    clause = re.split(r"[;|!]", amount.before[-_REACH:])[-1]
    kinds = [found.lastgroup for found in _LABEL.finditer(clause)]
    return kinds[-1] if kinds else None

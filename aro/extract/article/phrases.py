"""The wording by which a news site or a blog marks what is no part of an article."""

import re

_FLAGS = re.VERBOSE | re.IGNORECASE
_PIECES = "(?:news|stor(?:y|ies)|articles?|posts?|headlines)"

# Labels of links to other pages. A label stands alone, or before a colon or a dash.
ELSEWHERE = re.compile(
    rf"""\W* (?: related (?:\s(?:{_PIECES}|content|coverage|links?|reading|reads|videos?|topics))?
    | recommended (?:\sfor\syou)? | most\s(?:read|popular) | trending
    | (?:read|see|watch)\s(?:also|more|next) | (?:also|must)[\s-](?:read|see) | (?:read|watch)(?=:\s*\S)
    | don.t\smiss | (?:up|what\sto\sread)\snext | (?:more|other|recommended|similar)\s{_PIECES}
    | more (?:\s(?:from|on|in)\s[^:]+)? | you\s(?:may|might)\s(?:also\s)?(?:like|enjoy|be\sinterested\sin)
    | (?:lesen\ssie|lies|siehe)\sauch | schon\sgelesen | auch\sinteressant
    | mehr\s(?:zum\sthema|themen|lesen) | weiterlesen
    | (?:ähnliche|weitere|verwandte|beliebte)\s(?:artikel|beiträge|themen|meldungen|nachrichten)
    | das\s(?:\w+\s)?könnte\s(?:dich|sie|euch)\s(?:auch\s)?interessieren
    | (?:[àa]\s)?(?:lire|voir)\s(?:aussi|également) | sur\sle\smême\ssujet | articles\s(?:liés|similaires)
    | (?:lea|lee|leia|veja)\stambi?[ée][nm] | (?:te|le)\spuede\sinteresar | m(?:ás|ais)\snot[ií]cias
    | not[ií]cias\srelacionadas | leggi\sanche | articoli\scorrelati | lees\s(?:ook|meer) | meer\snieuws
    | läs\s(?:också|mer) | (?:czytaj|zobacz)\s(?:także|też) | читайте\sтакже | baca\sjuga
    | 関連記事 | 相关(?:新闻|阅读) | 관련\s?기사
    ) \s* (?: [:：»|] | [-\u2013—]\s | \W*$ )""",
    _FLAGS,
)
# These head the content of a front page, and teasers only after a story.
LATEST = re.compile(rf"\W* (?:latest|top|popular|recent|trending) \s {_PIECES} \W*$", _FLAGS)

_COMMENTS = "(?:comments|(?:leser)?kommentare|commentaires|coment[aá]rios|commenti|reacties|комментарии)"
# "Comment" alone labels an opinion piece.
DISCUSSION = re.compile(
    rf"""\W* (?: (?:\d+\s|no\s|readers?.?\s)?{_COMMENTS} [\W\d]* | (?:1\scomment|have\syour\ssay) \W*
    | \d+ \s (?:comments?|responses?|replies|thoughts?|antworten|gedanken) \s (?:to|on|zu) \s ["“„«].* ) $""",
    _FLAGS,
)
# Headings of what a site puts under each of its articles. A `topic` may also be that of a chapter.
NOTICE = re.compile(
    r"""\W* (?: comment\w*\s(?:policy|rules|guidelines) | leave\sa\s(?:comment|reply)
    | join\sthe\s(?:discussion|conversation)
    | (?P<topic> community\s(?:rules|guidelines) | about\sthe\sauthors? | über\sd(?:en|ie)\sautor(?:in)? )
    ) \W*$""",
    _FLAGS,
)
_PICTURE = (
    r"(?:(?:photo|image|picture)s?(?:\s(?:credits?|source))?|fotos?|(?:titel|beitrags)?bild(?:quelle)?)"
)
# What follows a label tells "Image: Jane Doe" from "Image: debian:12", and a list of tags from a sentence.
ASIDE = re.compile(
    rf"""\W* (?:
      (?:advertisement|anzeige|werbung|publicité|publicidad|(?:story|article)\scontinues\sbelow) \W*$
    | (?:{_PICTURE}|credits?) \s?: (?! \s*\S*\d )
    | (?:abbildung|about\sthe\sauthor|share\sthis(?:\s\w+)?) \s?:
    | (?:tags|tagged|filed\sunder|schlagw[oö]rte?r?) \s?: (?! .*\.$ ) )""",
    _FLAGS,
)
ENDS_WITH_CREDIT = re.compile(rf"[.|(] \s? {_PICTURE} (?::|\sby|\scourtesy) .{{2,60}} $", _FLAGS)

_DAY = r"""(?:\w+,\s)? (?: (?:19|20)\d\d-\d\d-\d\d |
    (?: \d\d?\.?\s(?:de\s)?\w{3,10}\.?,?(?:\sde)?
    | \w{3,10}\.?\s\d\d?(?:st|nd|rd|th)?, | \d\d?[./]\d\d?[./] ) \s? (?:19|20)\d\d )"""
_TIME = r"\d\d?[:.]\d\d (?::\d\d)? (?:\s?(?i:[ap]\.?m\.?|uhr))? (?:\s[A-Z]{2,4})?"
_MOMENT = rf"(?: {_DAY} (?:\W+(?:at\s|um\s)?{_TIME})? | {_TIME} (?:\W+{_DAY})? | \d+\s\w+\sago )"
_FIELD_END = r"(?: \W*$ | \s?[|·•] )"
_NAME = r"[A-ZÀ-Þ][^\s,|·•]*"
_EVENT = r"(?i: (?:last\s)?updated | (?:originally\s)?(?:posted|published) | veröffentlicht | aktualisiert )"
DATE = re.compile(rf"\W* {_MOMENT} {_FIELD_END}", re.VERBOSE)
# Each form is matched to its end, since a sentence may start alike: "By New Year, the wall was done."
BYLINE = re.compile(
    rf"""\W* (?:
      (?i: by | von | par | por | (?:posted|written)\sby ) \s {_NAME}
      (?: \s (?:(?:and|&|und|et|y|for|in|de|van|von)\s)? {_NAME} ){{1,8}}+
      (?: {_FIELD_END} | \s[-\u2013—/]\s | \W+(?:on\s)?{_MOMENT} | , (?! .*[.!?:…"”]$ ) )
    | {_EVENT} \W+ (?:(?:on|at|am)\W+)? {_MOMENT}
      (?: {_FIELD_END} | \W+{_EVENT} | \s(?:in|by|von)\s(?!.*\.$) )
    | \d+ \s? (?i: min\w*\.? \s (?:read|lesezeit) ) {_FIELD_END} )""",
    re.VERBOSE,
)
# Each speaks for the site itself, so that advice on newsletters or affiliate links is spared.
APPEAL = re.compile(
    r"""\b (?:
      (?:subscrib|sign(?:ing)?\sup|join)\w* \s (?:\w+\s){0,2}? (?:our|my) \s (?:\S+\s){0,3}?
      (?:newsletter|mailing\slist|(?:youtube|telegram|whatsapp)\schannel)
    | (?:straight|delivered|directly) \s to\syour\sinbox | news\sstraight\sto\syour
    | full\s(?:story|article),? \s (?:please\s)? (?:subscribe|log\s?in)
    | you.re\salready\sa\ssubscriber | already\sa\ssubscriber\?
    | this\s(?:post|article|page|story) \s (?:may\s)? (?:contain|include)s? \s (?:some\s)? affiliate
    | (?:we|i) \s (?:may|might) \s (?:earn|receive) \s (?:\w+\s){1,2} commission
    | we\s(?:welcome|encourage|moderate)\s(?:\w+\s)?comments (?:[.,]|\sfrom\s(?:our\s)?readers)
    | (?:abonnier|melde)\w* \s (?:\w+\s){0,4} unsere\w* \s (?:\w+\s)? newsletter
    | folg\w+\s(?:sie\s)?uns\sauf | (?:abonnez|inscrivez)-vous\sà\snotre | suivez-nous | suscríbete | síguenos
    ) | (?:^|(?<=[.!?]\s)) \W* (?:
      (?:subscribe|sign\sup) \s (?:here|now|today)
    | (?:follow\s(?:\S+\s){1,4}?|like\sus\s) on \s (?:twitter|x|facebook|instagram|bluesky) ) \b""",
    _FLAGS,
)
# How a story's last lines start, when they are about the story and not part of it.
SIGN_OFF = re.compile(
    r"""\W* (?: (?:copyright|©|\(c\)) [\s©]* (?:19|20)\d\d | (?:additional\s)?reporting\sby\s(?!.*\w\.$)
    | (?:\S+\s){1,4}? (?:can|may)\sbe\s(?:reached|contacted)\s(?:by\se-?mail\s)?at\s\S+@
    | (?:contact|reach|e-?mail) \s (?:the\s|staff\s)? (?:writer|reporter|author) \s .{0,80} @ )""",
    _FLAGS,
)
BIOGRAPHY = re.compile(
    rf"""\W* {_NAME} (?:\s{_NAME}){{1,2}} \s is \s [^.]{{0,60}}
    (?i: writer | author | journalist | reporter | editor | columnist | professor | founder | director )""",
    re.VERBOSE,
)
COPYRIGHT = re.compile(r"©|copyright\W+\d|all rights reserved", re.IGNORECASE)
QUESTION = re.compile(r"(?:How|What|Where|When|Why|Can)\b.*\?$")
SPEECH = re.compile(r"""^["“„«] | \b(?:said|says|told|sagte?)\b""", re.VERBOSE)

"""The words and markup by which bot checks, login pages and consent pages are known.

The patterns are for lower-case text, with one space between words.
"""

# ruff: noqa: E501 (a line holds one phrase, or one language's)

import re
from functools import cached_property


class _Phrases:
    """A pattern that is compiled when it is first used. Most pages are judged by few of them."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(text)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._pattern.fullmatch(text)


def _any(phrases: str, frame: str = "{}") -> _Phrases:
    """One pattern from lines of alternatives. `frame` says what stands around them."""
    return _Phrases(frame.format("(?:" + "|".join(map(str.strip, phrases.strip().splitlines())) + ")"))


# A word of an alphabet with spaces must not be the inside of a longer one.
_WORD = "(?<![a-zà-ÿа-я]){}(?![a-zà-ÿа-я])"

# In the scripts and attributes of a vendor's interstitial. What a vendor adds to ordinary pages is not here.
VENDOR_MARKUP = _any(r"""
    _cf_chl_opt|cf-browser-verification|__cf_chl_(?:f_|jschl_|captcha_)tk|/cdn-cgi/l/chk_(?:jschl|captcha)
    //(?:ct|geo)\.captcha-delivery\.com/\w|'host': ?'geo\.captcha-delivery\.com'
    ["']px-captcha["']|captcha\.px-c(?:dn|loud)\.net/\w
    _incapsula_resource\?(?:cwudnsai|swudnsai|xinfo)|distil_r_captcha|distilidentificationblock
    window\.gokuprops|awswafintegration\.(?:checkforcerefresh|forcerefreshtoken)
    sucuri_cloudproxy_js
    ["']anubis_challenge["']
    /\.well-known/ddos-guard/|check\.ddos-guard\.net|["']ddg-captcha["']
    /_sec/cp_challenge/|["']sec-if-cpt-container["']|/_sec/verify\?provider=|[?&;]bm-verify=
    /errors/validatecaptcha|/errors_page/validatecaptcha
    /\.well-known/sgcaptcha/|/_fs-ch-\w|/\.well-known/vercel/security/|/checkcaptcha\?|/_____tmd_____/punish
    /\.lsrecap/|slowaes\.decrypt
""")
# These are on ordinary pages too, and mean a check only on a page with nothing else.
VENDOR_SCRIPT = _any(r"""
    _incapsula_resource|awswaf\.com|window\.kpsdk|window\["bobcmn"\]|/cdn-cgi/challenge-platform/h/
""")
# What a vendor's firewall says when it has blocked a client.
VENDOR_TEXT = _any(r"""
    incapsula incident id|sucuri website firewall|errors\.edgesuite\.net
    you don't have permission to access .{1,300} on this server\. reference #\d+\.[0-9a-f]+\.\d+
    (?:you have been blocked|error (?:code:? )?10(?:0[5-9]|1[025]|20)\b).{0,1200}ray id
    ^error code: 10(?:0[5-9]|1[025]|20)$
    the requested url was rejected\. please consult with your administrator
""")
CAPTCHA = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, altcha-widget, [data-sitekey], [id*=captcha i], "
    "[class*=captcha i], input[name*=captcha i], img[src*=captcha i], iframe[src*=captcha i], "
    "form[action*=captcha i]"
)
RELOADING = _any(r"""
    location\.(?:reload|replace|assign)\b|location(?:\.href)? ?=[^=]|document\.cookie ?=|\.submit\(\)|challenge
""")

CHECKING = _any(r"""
    (?:checking|verifying|validating) (?:your|the) (?:browser|connection|request|device)
    checking (?:if|that) the site connection is secure|review the security of your connection
    (?:verif|confirm|prov|check|mak(?:e|ing) sure|ensur|show)\w* (?:us )?(?:that |if |whether )?you(?:'re| are) (?:a |an )?(?:real )?(?:human|person|not (?:a |an )?(?:ro)?bot)
    are you (?:a |an )?(?:real )?(?:human|robot|bot)(?: or [a-z ]{1,12})?(?:\?|$)|robot or human\?|i(?:'m| am) not a robot
    (?:human|bot|robot|browser) (?:verification|check)\b|anti-?bot (?:check|verification|protection)
    (?:unusual|suspicious|automated) (?:traffic|activity|requests|queries|access) (?:from|detected|has been)
    detected (?:unusual|suspicious|automated) (?:traffic|activity|requests)|(?:think|thinks) (?:that )?you(?: were|'re| are| might be) a (?:ro)?bot
    believe you are using automation tools|(?:enter|type) the characters you see
    pardon our interruption|ddos protection by|enable (?:javascript|js) and (?:cookies to continue|disable any ad ?blocker)
    (?:complete|solve|pass) (?:the|this) (?:security check|captcha|challenge)(?: below)? to (?:continue|access|proceed)
    your (?:request|browser|connection) is being (?:verified|checked)|performing security verification|press (?:&|and) hold to confirm
    dass (?:sie|du) (?:ein mensch|kein (?:ro)?bot(?:er)?)|ob (?:sie|du) ein mensch|(?:sind sie|bist du) ein (?:mensch|roboter|bot)\?
    browser wird (?:über|ge)prüft|überprüfung (?:ihres|deines|des) browsers|ich bin kein roboter
    vous (?:êtes (?:bien )?(?:un )?(?:être )?humain|n'êtes pas un robot)|êtes-vous un (?:robot|humain)|vérification de votre navigateur|je ne suis pas un robot
    que (?:usted |tú )?(?:(?:eres|es) (?:un )?(?:ser )?humano|no (?:eres|es|soy) un robot)|¿(?:eres|es usted) (?:un )?(?:robot|humano)|(?:comprobando|verificando) (?:tu|su|el) navegador|no soy un robot
    você (?:é (?:um )?humano|não é um robô|é um robô)|verificando (?:o )?seu navegador|não sou um robô
    (?:di essere|che sei) (?:un )?(?:essere )?umano|(?:non (?:sei|sono|essere)|sei) un robot|(?:controllo|verifica) del (?:tuo )?browser
    dat (?:u|je) (?:een mens|geen robot) bent|ben(?:t u| je) een (?:robot|mens)\?|ik ben geen robot|browser wordt gecontroleerd
    że (?:jesteś człowiekiem|nie jesteś robotem)|nie jestem robotem|sprawdzanie (?:twojej )?przeglądarki
    att du (?:är en människa|inte är en robot)|že (?:nejste robot|jste člověk)
    (?:insan|robot) ol(?:duğunuzu|madığınızı)|tarayıcınız kontrol ediliyor|anda (?:bukan robot|adalah manusia)|bạn (?:là con người|không phải là (?:robot|người máy))
    (?:вы|ви|я) не робот|что вы человек|що ви людина|проверка (?:вашего )?браузера|проверяем ваш браузер|вы робот\?|вы, а не робот
    ロボットでは(?:ありません|ないこと)|人間であること|ブラウザー?を(?:確認|チェック)して
    人[机機](?:验证|驗證|身份验证)|[您你](?:是否)?是(?:真人|人类|人類)|不是[机機]器人|正在(?:检查|檢查|验证)[您你]的(?:浏览器|瀏覽器)|完成安全[验驗][证證]
    로봇이 아[닙님닌]|사람인지 확인|브라우저를 확인
    لست (?:روبوت|برنامج روبوت)|أنك إنسان
""")
# Titles that a check may have, and so may a song or a book.
WAITING = _any(
    r"""
    just a moment|one moment,? please|one more step|attention required|security check(?:point)?|verification required
    einen moment|nur einen moment|sicherheitsüberprüfung|un instant|un momento|um momento|ci siamo quasi|even geduld
    один момент|しばらくお待ちください|请稍候|請稍候|安全验证|잠시만 기다리십시오
    """,
    r"\W*{}\W*(?:[|–—-] .*)?",
)

_LOG_IN = r"""
    log(?:ged)?[ -]?(?:in|on)|sign(?:ed)?[ -]?(?:in|on)|authenticat(?:e|ion)|authori[sz]ation required
    members? only|members'? area|restricted area|password[ -](?:protected|required)|enter (?:\w+ ){0,2}password
    session (?:has )?(?:expired|timed out|ended)
    anmeld(?:en|ung)|einloggen|angemeldet|eingeloggt|melden? (?:sie sich|dich)|loggen? (?:sie sich|dich)
    connexion|(?:se|vous) connecter|connectez-vous|connecté|identifiez-vous|s'identifier|identification
    inici(?:ar|a|e|o de) sesión|acceder|acceso|ingresar|identifícate|entrar|iniciar sessão|inicie sessão
    accedi|accesso|inloggen|aanmelden|zaloguj|logowanie|logga in|logg inn|log ind|kirjaudu|přihlášení|přihlásit
    giriş|oturum aç\w*|masuk|đăng nhập|вход|войти|войдите|авторизация|авторизуйтесь|увійти|вхід
    ログイン|サインイン|登录|登入|登錄|로그인|تسجيل الدخول
"""
LOG_IN = _any(_LOG_IN, _WORD)
# A whole title, or a part of it between separators, that names a login page and not an article about one.
LOG_IN_TITLE = _any(
    _LOG_IN,
    r"\W*(?:(?!how|why|what|fix)[\w']+,? ){{0,2}}{}"
    r"(?: (?:to|with|or|required|page|form|first|again|here|please|erforderlich|requise|à|en|bei|an|yap|się|в)\b.{{0,40}})?\W*",
)
DEMANDS_LOGIN = _any(r"""
    session (?:has |is )?(?:expired|timed out|ended|no longer valid)|you have been (?:logged|signed) out
    (?:please|must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)(?: again| first)?(?:\W*$|[.!]| to (?:continue|proceed|(?:view|see|access|read) th(?:is|e) (?:page|content)))
    ^(?:log|sign)[ -]?in (?:is )?(?:required|to continue|to (?:view|see|access) this page)
    sitzung ist abgelaufen|bitte (?:melden sie sich|melde dich) (?:erneut )?an|anmeldung erforderlich
    session a expiré|session expirée|veuillez vous (?:re)?connecter|vous devez être connecté
    sesión (?:ha )?(?:caducado|expirado|caducada|expirada)|inici[ae] sesión para continuar|debes? iniciar sesión
    sessão expir(?:ou|ada)|faça login para continuar|sessione (?:è )?scaduta|accedi per continuare
    sessie is verlopen|sesja wygasła|сессия истекла|необходимо (?:войти|авторизоваться)|требуется авторизация
    セッションの有効期限|ログインしてください|ログインが必要|请先?(?:重新)?登录|請先?(?:重新)?登入|会话已过期|로그인이 필요|세션이 만료
""")
# What else stands around a login form.
ACCOUNT_TALK = _any(r"""
    passw|account|regist|sign[ -]?up|forgot|remember me|welcome|user ?name|e-?mail|continue with|privacy|terms|^help$|^home$|^or$|^back
    ©|copyright|konto|kennwort|mot de passe|compte|contraseña|cuenta|senha|wachtwoord|hasł|парол|パスワード|密[码碼]|비밀번호
""")

CONSENT_TITLE = _any(r"""
    before you continue|(?:value|respect|care about) your privacy|your privacy (?:choices|matters)|consent\b|cookie ?wall
    (?:we|site) uses? cookies|^cookie (?:notice|settings|preferences|choices)|accept (?:our |the )?cookies|privacy (?:gate|settings)
    bevor (?:sie|du) .{0,30}(?:weiter|fortf)|einwilligung|zustimmung|(?:datenschutz|cookie)-?einstellungen|wir (?:verwenden|nutzen) cookies
    avant (?:de continuer|d'accéder)|consentement|antes de (?:continuar|ir a)|consentimi?ento|prima di continuare|consenso
    voordat je (?:verder|door)gaat|toestemming|zanim przejdziesz|прежде чем (?:перейти|продолжить)
""")
CONSENT_TALK = _any(r"""
    cookie|consent|privacy|personal data|personali[sz]|partners|tracking|datenschutz|einwillig|zustimm|werbung
    confidentialité|données|privacidad|datos|consenso|toestemming|prywatno|куки|クッキー|同意|쿠키
""")
ACCEPT = _any(
    r"""
    accept\w*|agree|allow|consent|got it|ok|^continue$|akzeptieren|zustimmen|stimme zu|einverstanden|annehmen
    acept\w+|aceit\w+|accett\w+|akkoord|akceptuj\w*|zaakceptuj|zgadzam|godkänn|принять|согласен|同意|接受|동의
    """,
    _WORD,
)

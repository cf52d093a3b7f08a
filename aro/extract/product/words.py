"""The words that shops use, in their text and in the names of their classes."""

import re


def _phrases(pattern: str) -> re.Pattern[str]:
    """Whole words, except in scripts that are written without spaces."""
    letter = r"[^\W\d_\u0e00-\u0eff\u2e80-\ud7ff]"
    return re.compile(
        rf"(?<!{letter})(?:{pattern})(?:(?!{letter})|(?<!{letter}))", re.IGNORECASE | re.MULTILINE
    )


def _names(pattern: str) -> re.Pattern[str]:
    """For `Box.names`, whose words are in lower case and separated by spaces."""
    return re.compile(rf"\b(?:{pattern})\b")


BUY = _phrases(
    r"add (?:\w+ )?to (?:\w+ )?(?:cart|bag|basket|trolley|order)|buy|order now|pre-?order|purchase|bid"
    r"|in den (?:warenkorb|einkaufswagen)|zum warenkorb|kaufen|(?:vor)?bestellen|au panier|j'achète|acheter"
    r"|commander|(?:al|a la|a mi) (?:carr(?:it)?o|cesta|bolsa)|compra(?:r|lo)?|(?:al|nel) carrello|acquista"
    r"|(?:ao|no|à) (?:carrinho|cesto|sacola)|(?:in|aan) (?:\w+ )?winkel(?:wagen|mand)(?:je|tje)?|kopen"
    r"|bestel|i (?:varu|kund|handle|indkøbs)?(?:korg|kurv|vagn)(?:en)?|köp|kjøp|køb|(?:ostos)?koriin|osta"
    r"|do koszyka|kup|do košíku|do košíka|koupit|kúpiť|kosárba|[îi]n co[șşs]|cumpără|v košarico|naroči"
    r"|objednat|zamów|comandă|u (?:košaricu|korpu)|kupi|į krepšelį|pirkti?|grozam|ielikt grozā|ostukorvi"
    r"|sepete ekle|satın al|στο καλάθι|αγορά|в корзину|купить|заказать|купити|(?:до|в|у) кошика?|купи"
    r"|в количката|[أا]ضف (?:إلى |الى |ل)\w+|اشتر\w*|افزودن به سبد|הוס\w+ לסל|vào giỏ|mua ngay|beli"
    r"|ke keranjang|ใส่ตะกร้า|ซื้อ|[加放]入購物車|加入购物车|購買|购买|カートに|購入|かごに|장바구니 담기"
    r"|구매"
)
_AVAILABLE = (
    r"in[ -]stock|available|auf lager|lieferbar|verfügbar|zur verfügung|vorrätig|lagernd|erhältlich|en stock"
    r"|disponibi?le?s?|hay existencias|disponível|em (?:estoque|stock)|op voorraad|leverbaar|beschikbaar"
    r"|i lager|tillgänglig|på (?:nett)?lager|varastossa|saatavilla|laos|saadaval|dostępn[ya]|w magazynie"
    r"|na stanie|sklad[eo]m|na sklade|raktáron|készleten|rendelhető|[îi]n stoc|na (?:zalogi|zalihi|stanju)"
    r"|dobavljivo|dostup(?:no|an)|sandėlyje|pieejam[as]|noliktavā|stokta|διαθέσιμο|متاح"
    r"|в наличии|на складе|в продаже|в наявності"
    r"|в наличност|наличен|متوفر|موجود|במלאי|còn hàng|tersedia|มีสินค้า|[有现現][货貨]|有庫存|在庫あり"
    r"|재고 있음"
)
_NOT = (
    r"(?:not|isn['’]t|nicht|non|pas|não|niet|ikke|inte|ej|ei|pole|nie|není|nincs|nem|nu (?:este|mai)|nema"
    r"|nije|nav|nėra|brak|no (?:longer|está|hay)|нет?|немає|няма|μη|غير|לא|tidak)(?: \w+){0,2}|no|ni|plus"
)
_STOCK = r"availability|stock|verfügbarkeit|disponibili\w+|beschikbaarheid|dostępność|dostupnos\w|наличие"
_QUANTITY = r"current stock|(?:quantity|qty) (?:available|in stock)|(?:lager)?bestand|voorraad|остаток|在庫数"
_TELL_ME = r"av[ií]s[ae]d?-?me|avvisami|(?:prévenez|avertissez)-moi|benachrichtig\w+|powiadom"
IN_STOCK = _phrases(
    rf"{_AVAILABLE}|(?:(?<!\d)\d+|few) left|ready to ship|(?:ships|dispatched) (?:in|within|today)"
    r"|back-?order|pre-?order|low stock|versandfertig"
    r"|под заказ|предзаказ|під замовлення|sur commande|na objednávku"
)
SOLD_OUT = _phrases(
    rf"(?:{_NOT}) (?:{_AVAILABLE})|(?:out[ -]of|no) stock|sold[ -]?out|unavailable|discontinued"
    r"|(?:has|is|been) sold|^(?:sold|ended|expired)$|(?:listing|auction|bidding|sale) (?:has |was )?ended"
    rf"|^(?:(?:{_STOCK}|{_AVAILABLE}) ?:|(?:{_QUANTITY}) ?[:：]?)\s?(?:0|no|non|nein|нет|brak)"
    r"(?: \w{2,5}\.?)?$"
    rf"|(?:{_TELL_ME})[\w ,'’]{{1,40}}(?:{_AVAILABLE}|chegar|dostępności)|^join (?:the )?wait(?:ing )?list"
    r"|no longer (?:sold|for sale)|(?:ad|listing) has expired|(?:lot|auction|bidding) (?:is |has )?closed"
    r"|^(?:coming soon|vendu|venduto|verkocht|utgått|продано|habis)$"
    r"|nicht mehr im sortiment|hors stock|descatalogado|sin disponibilidad|fuori produzione|geen voorraad"
    r"|(?:slut|tomt) på lager|produkt wycofany|pr(?:odej|edaj) (?:skončil|ukončen)|lips[aă] stoc|неналичен"
    r"|товар отсутствует|знято з виробництва|stokta bulunma\w+|εκτός αποθέματος|prekės nėra|läbi müüdud"
    r"|หมดชั่วคราว|[无無][库庫]存|[库庫]存不足|[没沒]有[现現]?[货貨]|入荷待ち|재고 없음|חסר במלאי"
    r"|نف[ذد]ت? (?:من )?المخزون|اتمام موجودی|स्टॉक में नहीं|ngừng kinh doanh"
    r"|(?:notify|e-?mail) me when|ausverkauft|vergriffen|^verkauft$|rupture|épuisée?|agotad[oa]|^vendido$"
    r"|indispon(?:ibi?le?|ível)|(?:sin|sem|fuera de|fora de) (?:stock|existencias|estoque)|no hay suficientes"
    r"|esaurit[oa]|terminato|esgotad[oa]|uitverkocht|slutsåld|slut i lager|tillfälligt slut|udsolgt|utsolgt"
    r"|loppuunmyyty|loppu|otsas|niedostępn\w|brak towaru|wyprzedan\w|vyprodáno|vypredané|nedostup\w+"
    r"|elfogyott|epuizat|ra[sz]prodano|išparduota|neturime|izpārdots|tükendi|stokta yok|gelince haber ver"
    r"|εξαντλ\w+|распродан\w?|снят с (?:продажи|производства)|закончился|закінчився|отсутствует на складе"
    r"|ожидается|victime de son succès|(?:сообщить|уведомить) о (?:поступлении|наличии)"
    r"|изчерпан\w?|نف[ذد]ت الكمية|ناموجود|אזל|hết hàng|stok habis|สินค้าหมด|售完|售罄"
    r"|缺[货貨]|无货|已下架|補貨中|在庫(?:切れ|なし)|売り?切れ|品切れ|完売|販売終了|품절"
)
STOCK_LABEL = _phrases(rf"{_STOCK}|status")
# A remark about one size, one branch, one way of delivery or the site itself.
NOT_THE_PRODUCT = _phrases(
    r"sizes?|colou?rs?|stores?|pick ?up|collect\w*|delivery|shipping|filiale|magasin|tienda"
    r"|page|seite|página|страница|service|server|content|video|image|photo|description"
)
THE_PRODUCT = _phrases(
    r"this|these|it|we|they|items?|products?|article|listing|auction|bidding|ad|lot|offer|sale|stock"
)
OTHER_SECTION = _phrases(r"(?:product )?(?:video|image|photo|review|download|manual|description)s?")
SOME_DAY = _phrases(r"if|get|when|once|soon|back|again|wieder|sobald|bald|bientôt|cuando|quando")
OTHER_OFFER = _phrases(r"used|refurbished|b-stock|open box|subscri\w+|members?|earn|gebraucht|occasion")
USUAL_PRICE = _phrases(
    r"regular|reg|pvp|normal\w*|standard|(?:starting|opening) (?:price|bid)|listino|conseillé|adviesprijs"
    r"|før|ord|tidigare|norm|van|habitual|anterior|precedente|ancien|alter|ehem|star[aá]|poprzednia|pôvodná"
    r"|bežná|redn[ao]|redovna|régi|eredeti|vechi|eski|стара|обычная|αρχική|gốc|thị trường"
    r"|katalogowa|piyasa|通常|定価|希望小売|参考[価价]|市[场場]?[价價]|建議售價|정가|소비자가"
)
OTHER_AMOUNT = _phrases(
    r"days|tagen?|jours|días|dias|giorni|dagen|dagar|dn[ií]|zile"  # "lowest price in the last 30 days"
    r"|approx\w*|weight|points|cashback|spedizione|verzend\w+|frakt|fragt|dostaw\w|doprava|kargo|доставк\w"
    r"|spar(?:er|ar)?|säästä\w*|oszczędzasz|ušetríte|prihranek|megtakarítás|economi\w+|tiết kiệm|выгода"
    r"|^(?:my |shopping )?(?:cart|basket|warenkorb|panier|carrito|koszyk|košík|корзина)"
    r"|ušteda|zniżka|скидка|бонус\w*|кредит|рассрочк\w|taksit\w*|cuotas|送料|[运運][费費]|배송비|적립금"
)
# Short words for "price", which `labels.names_price` takes only before a colon.
PRICE_LABEL = re.compile(
    r"(?i)(?:\b(?:prix|pris|cena|pre[țţt]|ár|hind|giá|цена|ціна|τιμή)|[价價価]格?|가격|판매가)"
    r"(?: (?:s|z|с|cu|med|inkl\.?) \w{3,4}| bán)?[ :：]*$"
)
ON_REQUEST = _phrases(
    r"(?:call|ask|contact us|(?:log|sign) ?in) (?:for|to see) (?:a |the )?pric\w+"
    r"|price on (?:request|application)|preise? (?:auf anfrage|nach anmeldung)|prix sur demande"
    r"|consultar precio|sob consulta|prijs op aanvraag"
    r"|prezzo su richiesta|cena na (?:dotaz|zapytanie)|цена по запросу"
)
PER_PIECE = re.compile(
    r"(?i)[ *]*(?:/|per |pro |za |за ) ?(?:each|ea|item|piece|pcs?|st|stk|stück|stuk|pz|ud|un|szt|ks|kpl|tk"
    r"|vnt|gab|buc|db|kom|kos|adet|шт|бр)\b"
)

SKU_LABEL = _phrases(
    r"sku(?: ?(?:code|number|no|id)|\))?|ugs|asin|plu"
    r"|(?:item|prod(?:uct)?|article|art|stock|catalog(?:ue)?|cat|style|order|listing|ad|post|web|lot|offer)"
    r"\.? ?(?:code|number|no|nr|id|ref|#)"
    r"|ref(?:erence|erencia|erência|erenz)?|réf(?:érence)?|riferimento|refª|^artikel(?= \d{5})"
    r"|(?:art(?:ikel)?|best(?:ell?)?|produ[ck]t|var[eu]|katalog|anzeigen?|objekt|advertentie|annons|tuote)"
    r"[. -]{0,2}(?:nummer|numero|nro?|id|code|kode?|koodi)"
    r"|(?:c[oó]d(?:e|igo|ice)?|k[oó]de?|n[uúé]m[eé]ro?|nr|n[°º]|číslo|ref|réf(?:érence)?|referencia|id)\.?"
    r"(?: d[eou]l?| d[e'’](?: l['’])?)? ?"
    r"(?:produ(?!cent)\w+|sklepu|prodotto|art\w*|oggetto|objet|annon\w+|an[uú]ncio|towaru|ogłoszenia|oferty|zboží|tovaru|barang)"
    r"|c[oó]d(?:igo|ice)?|k[oó]d|^code|(?:produkta|preces|prekės|ürün|stok) (?:kod\w+|id|no)"
    r"|tootekood|cikkszám|termékazonosító|vörunúmer|шифра|품번|^(?:kodas|kods|kood|codi|clave|mã)(?= ?:)"
    r"|šifra(?: artikla| proizvoda| izdelka)?|(?:nr|numer) kat(?:alogowy)?|indeks|symbol|termékkód"
    r"|(?:kat(?:al[oó]gové)?|obj(?:ednac(?:í|ie)|ednávacie)?)\.? ?(?:číslo|č)|kat(?:aloški)?\.? ?br(?:oj)?"
    r"|kataloška številka|artikuls|ilan no|артикул|арт|(?:кат(?:аложен)?|арт(?:икулен)?)\.? ?(?:номер|№)"
    r"|код(?: товар[ау]| (?:на )?продукта?)?|(?:номер|id) (?:товар[ау]|объявления)"
    r"|κωδ(?:ικ[όο]ς)?(?: προϊόντος| προιοντος)?|מק[\"״']{0,2}ט|(?:رمز|رقم|كود) المنتج"
    r"|(?:کد|شناسه) (?:کالا|محصول)|mã (?:sản phẩm|sp|hàng)|รหัสสินค้า"
    r"|(?:商品|製品|产品|產品)(?:管理)?(?:番号|コード|id|编[号码]|編號|貨號|料號)"
    r"|品番|[货貨][号號]|(?:상품|제품) ?(?:코드|번호)|style(?= ?:\s?\S{0,20}\d)|^art(?=\.)"
)
ID_LABEL = re.compile(r"(?i)(?:\b(?:id|no|nr|n[°º]|item)[.:]*|[#№])[: ]*$")
ID_PARAMETER = re.compile(r"(?i)(?:p|(?:prod(?:uct)?|item|goods)s?_?)?(?:id|no|code)|id_product|\w*sku")
ID_FIELD = re.compile(r"(?i)(?:data-)?(?:(?:product|item|goods)s?[-_]?id|id[-_]product)")
PART_LABEL = _phrases(
    r"mpn|(?:model|part)(?: (?:number|no|code|#))?|modell?o?|modèle|модель|رقم الموديل|型[番号號]"
)
NOT_THIS_CODE = _phrases(
    r"promo\w*|coupon|discount|use|with|zip|post(?:al)?|vat|tax|fiscale|hs|colou?r|tel|qr|bar|manufacturer"
    r"|phone|call|fax|seller|store|licen[cs]e|reg|mfr|model|part|ean\w*|upc|barr[aer]s?|fournisseur"
    r"|fabricante?|producenta|výrobc[ae]|производителя"
)
GTIN_LABEL = _phrases(r"(?:gtin|ean|upc|isbn|jan)(?:[- ]?1[234](?!\d))?(?:[ -]code)?|barcode|штрих-?код")
BRAND_LABEL = _phrases(
    r"brand|manufacturer|marke|hersteller|marque|fabricante?|marca|produttore|merk|varumärke|mærke|marka"
    r"|márka|producent|značka|výrobce|proizvajalec|бренд|производитель|виробник|品牌|ブランド|メーカー"
    r"|브랜드"
)
OTHER_PAGE = re.compile(
    r"(?i)(?:(?:your|my|shopping|ihr|votre|mon) )*(?:cart|basket|bag|warenkorb|panier|корзина|checkout)"
    r"|(?:shipping|delivery|versand\w*|livraison|доставка)"
    r"(?: (?:costs?|rates|policy|information|(?:and|und|et|и|&) \w+))?"
)
OTHER_PRODUCTS = _phrases(
    r"(?:related|similar|recommended|other|more|popular|featured) (?:products|items|ads|listings|books)"
    r"|(?:may|might|customers|people) also|also (?:bought|viewed|like)|recently viewed|bought together"
    r"|^alternativ\w+$|goes well with|complete (?:the|your) \w+|ähnliche \w+|more from|kauften auch"
    r"|auch gefallen|zuletzt angesehen"
    r"|similaires|aimerez aussi|relacionados|similares|también te|correlati|simili|gerelateerde|podobne"
    r"|похожие|также покупают|с этим товаром|相[关關]商品|関連商品"
)

PRICE_NAME = re.compile(
    r"price|preis|prix|precio|prezzo|preco|prijs|fiyat"
    r"|\b(?:pris|cena|cijena|pret|hinta|hind|kaina|harga|cost|prc|amount)\b"
)
CURRENT_NAME = _names(
    r"(?:sale|special|final|current|now|new|our|actual|offer|promo|selling|discounted|main|ins)(?:price)?"
)
FORMER_NAME = _names(
    r"(?:old|was|before|previous|prev|compare|original|retail|rrp|msrp|mrp|uvp|strike\w*|crossed|deleted|market|regular|standard|normal)(?:price)?"
    r"|list ?price|price(?:old|was)|barre|streichpreis|antes"
)
EXTRA_NAME = _names(
    r"sav(?:e|ings?)|ship(?:ping)?|delivery|courier|instal+ments?|month(?:ly)?|financ\w+|credit|klarna|afterpay"
    r"|affirm|parcel[ao]\w*|cuotas?|omnibus|per|points|bonus|coupon|warranty|addon|member|tier"
    r"|unit price|base ?price|grundpreis|rewards?|subtotal|deposit|fee|banner|ribbon|announcement"
)
BEFORE_TAX_NAME = _names(r"(?:excl?|excluding|without|no) ?(?:vat|tax)|(?<!final )price tax|netto")
SOLD_OUT_NAME = _names(r"out ?of ?stock|sold ?out|unavailable|not ?available|no ?stock")
STOCK_NAME = re.compile(r"stock|availab|inventory|\boos\b|sold ?out|disponib|verfueg|voorraad")
ALERT_NAME = _names(r"back ?in ?stock|notif\w+|reminder|waitlist")
OPTION_NAME = _names(r"options?|swatch(?:es)?|sizes?|variants?|badges?|tooltip|modal|popup|pickup|template")
BUY_NAME = re.compile(r"add ?(?:to|2)? ?(?:cart|bag|basket)|\b(?:buy|atc)\b|cart add|to ?(?:cart|basket)")
BUY_ACTION = re.compile(r"(?i)add[-_]?(?:to|2)[-_]?(?:cart|basket)|(?:cart|basket)[./]add")
QUANTITY_FIELD = re.compile(r"(?i)qty|quantity")
BUTTON_NAME = re.compile(r"btn|button")
SKU_NAME = _names(
    r"sku|(?:product|item|article|goods) ?(?:code|number|ref|reference|article|id$)|arti[ck]ul|artikelnummer"
)
SKU_FIELD = re.compile(
    r"(?i)(?:data-)?(?:(?:product|item)[-_]?)?sku|data-(?:product|article)-?(?:code|number)"
)
BRAND_NAME = _names(r"(?:product (?:\w+ )?)(?:brand|vendor|manufacturer)|^brand(?: name)?$")
DESCRIPTION_NAME = _names(r"description|desc|beschreibung|descripcion|descrizione")
NOTICE_NAME = _names(r"modal|banner|consent|tooltip")
UNSEEN_NAME = _names(r"sr only|visually ?hidden|screen reader|hdn")
TITLE_NAME = _names(r"title|name|heading")
NEIGHBOUR_NAME = re.compile(
    r"related|recommend|up ?sell|cross ?sell|similar|\balso\b|recently|viewed|suggest|bought together"
    r"|mini ?(?:cart|basket|bag)|cart (?:drawer|dropdown|total|summary|preview)|(?:header|side) cart"
    r"|breadcrumb|mega ?menu|\b(?:cookie|newsletter)|^(?:site |page )?(?:footer|header)$"
)

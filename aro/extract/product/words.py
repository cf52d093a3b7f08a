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
    r"|bestel|i (?:varu|kund|handle|indkøbs)?(?:korg|kurv|vagn)(?:en)?|köp|kjøp|køb|ostoskoriin|osta"
    r"|do koszyka|kup|do košíku|do košíka|koupit|kúpiť|kosárba|[îi]n co[șşs]|cumpără|v košarico|naroči"
    r"|objednat|zamów|comandă|u (?:košaricu|korpu)|kupi|į krepšelį|pirkti?|grozam|ielikt grozā|ostukorvi"
    r"|sepete ekle|satın al|στο καλάθι|αγορά|в корзину|купить|заказать|купити|(?:до|в|у) кошика?|купи"
    r"|в количката|[أا]ضف (?:إلى |الى |ل)\w+|اشتر\w*|افزودن به سبد|הוס\w+ לסל|vào giỏ|mua ngay|beli"
    r"|ke keranjang|ใส่ตะกร้า|ซื้อ|[加放]入購物車|加入购物车|購買|购买|カートに|購入|かごに|장바구니 담기"
    r"|구매"
)
# How one buys from a classified advertisement or a comparison site.
CONTACT_SELLER = _phrases(
    r"(?:contact|message|call|e-?mail|chat with) (?:the )?(?:seller|supplier|dealer|advertiser|owner)"
    r"|make (?:an )?offer|(?:send|show) (?:message|phone|number|inquiry|enquiry)"
    r"|(?:go to|visit) (?:shop|store)|nachricht (?:senden|schreiben)|kontaktieren|zum (?:shop|angebot)"
    r"|contacter le vendeur|envoyer un message|contactar|contatta|enviar mensa\w+|wyślij wiadomość|написать"
    r"|показать (?:телефоны?|номер)|в магазин"
)
SOLD_OUT = _phrases(
    r"(?:out[ -]of|not in|no) stock|sold[ -]?out|unavailable|(?:not|no longer) (?:currently )?available"
    r"|discontinued|(?:has|is|been) sold|^sold$|(?:listing|auction|bidding|sale) (?:has |was )?ended"
    r"|(?:notify|e-?mail) me when|ausverkauft|vergriffen|^verkauft$"
    r"|nicht (?:mehr )?(?:verfügbar|lieferbar|vorrätig|auf lager|erhältlich)|rupture|épuisée?|indisponible"
    r"|(?:non|plus|pas) (?:disponibi?le|en stock)|agotad[oa]"
    r"|(?:sin|sem|fuera de) (?:stock|existencias|estoque)|no (?:está )?disponible|esaurit[oa]|esgotad[oa]"
    r"|indisponível|não disponível|fora de estoque|uitverkocht"
    r"|niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)|slutsåld|slut i lager|(?:ej|inte) i lager"
    r"|udsolgt|utsolgt|ikke på lager|loppuunmyyty|ei varastossa|niedostępn\w"
    r"|brak (?:w magazynie|towaru|na stanie)|wyprzedan\w|vyprodáno|vypredané|(?:není|nie je) sklad[eo]m"
    r"|nedostupn\w+|elfogyott|nincs (?:raktáron|készleten)|epuizat|indisponibil|ni na zalogi|ra[sz]prodano"
    r"|nema na (?:zalihi|stanju)|išparduota|nav pieejam\w|tükendi|stokta yok|εξαντλ\w+|μη διαθέσιμο"
    r"|нет (?:в наличии|на складе|в продаже)|распродан\w?|снят с (?:продажи|производства)|закончился"
    r"|немає в наявності|изчерпан\w?|غير متوفر|نفذت الكمية|ناموجود|אזל|hết hàng|stok habis|สินค้าหมด|售完"
    r"|售罄|缺[货貨]|无货|已下架|在庫(?:切れ|なし)|売り切れ|品切れ|完売|품절"
)
IN_STOCK = _phrases(
    r"in[ -]stock|available|\d+ left|ready to ship|(?:ships|dispatched) (?:in|within|today)|back-?order"
    r"|pre-?order|low stock|auf lager|lieferbar|verfügbar|vorrätig|lagernd|versandfertig|en stock"
    r"|disponibi?le?s?|hay existencias|disponível|em (?:estoque|stock)|op voorraad|leverbaar|i lager"
    r"|på lager|varastossa|dostępn[ya]|w magazynie|sklad[eo]m|na sklade|raktáron|készleten|[îi]n stoc"
    r"|na (?:zalogi|zalihi|stanju)|dobavljivo|dostupno|sandėlyje|pieejam[as]|stokta|διαθέσιμο|в наличии"
    r"|на складе|в наявності|в наличност|متوفر|موجود|במלאי|còn hàng|tersedia|มีสินค้า|[有现現][货貨]|有庫存"
    r"|在庫あり|재고 있음"
)
STOCK_LABEL = _phrases(
    r"availability|stock|status|verfügbarkeit|disponibili\w+|beschikbaarheid|dostępność|dostupnos\w|наличие"
)
# A remark about one size, one branch or one way of delivery.
PARTLY = _phrases(r"sizes?|colou?rs?|stores?|pick ?up|collect\w*|delivery|shipping|filiale|magasin|tienda")
SOME_DAY = _phrases(r"if|when|once|soon|back|again|wieder|sobald|bald|bientôt|cuando|quando")
OTHER_OFFER = _phrases(r"used|refurbished|b-stock|open box|subscri\w+|members?|earn|gebraucht|occasion")
USUAL_PRICE = _phrases(r"regular|reg|normal|standard|(?:starting|opening) (?:price|bid)")

SKU_LABEL = _phrases(
    r"sku(?: ?(?:code|number|no|id))?"
    r"|(?:item|prod(?:uct)?|article|art|stock|catalog(?:ue)?|cat|style|order|listing|ad|post|web)\.? ?"
    r"(?:code|number|no|nr|id|ref|#)"
    r"|ref(?:erence|erencia|erência|erenz)?|réf(?:érence)?|riferimento"
    r"|(?:art(?:ikel)?|best(?:ell?)?|produ[ck]t|var[eu]|katalog|anzeigen?|advertentie|annons|tuote)"
    r"[. -]{0,2}(?:nummer|numero|nr|id|code|kode?|koodi)"
    r"|(?:c[oó]d(?:e|igo|ice)?|k[oó]de?|n[uúé]m[eé]ro?|nr|n[°º]|číslo|ref|réf(?:érence)?|referencia|id)\.?"
    r"(?: d[eou]l?| d[e'’](?: l['’])?)? ?"
    r"(?:produ\w+|prodotto|art\w*|oggetto|objet|annon\w+|an[uú]ncio|towaru|ogłoszenia|zboží|tovaru|barang)"
    r"|c[oó]d(?:igo|ice)?|k[oó]d|^code|(?:produkta|preces|prekės|ürün|stok) kod\w+|tootekood|cikkszám"
    r"|šifra(?: artikla| proizvoda| izdelka)?|(?:nr|numer) kat(?:alogowy)?|indeks|symbol|termékkód"
    r"|(?:kat(?:al[oó]gové)?|obj(?:ednac(?:í|ie)|ednávacie)?)\.? ?(?:číslo|č)|kat(?:aloški)?\.? ?br(?:oj)?"
    r"|kataloška številka|artikuls|ilan no|артикул|арт|(?:кат(?:аложен)?|арт(?:икулен)?)\.? ?(?:номер|№)"
    r"|код(?: товар[ау]| (?:на )?продукта?)?|(?:номер|id) (?:товар[ау]|объявления)"
    r"|κωδικός(?: προϊόντος)?|מק\"ט|(?:رمز|رقم|كود) المنتج"
    r"|کد (?:کالا|محصول)|mã (?:sản phẩm|sp|hàng)|รหัสสินค้า"
    r"|(?:商品|製品|产品|產品)(?:管理)?(?:番号|コード|编[号码]|編號|貨號)"
    r"|品番|[货貨][号號]|(?:상품|제품) ?(?:코드|번호)"
)
PART_LABEL = _phrases(r"mpn|(?:model|part)(?: (?:number|no|code))?|modell?o?|modèle|модель|型[番号號]")
NOT_THIS_CODE = _phrases(
    r"promo\w*|coupon|discount|use|with|zip|post(?:al)?|vat|tax|fiscale|hs|colou?r|tel|qr|bar|manufacturer"
)
GTIN_LABEL = _phrases(r"(?:gtin|ean|upc|isbn|jan)(?:[- ]?1[234](?!\d))?(?:[ -]code)?|barcode|штрих-?код")
BRAND_LABEL = _phrases(
    r"brand|manufacturer|marke|hersteller|marque|fabricante?|marca|produttore|merk|varumärke|mærke|marka"
    r"|márka|producent|značka|výrobce|proizvajalec|бренд|производитель|виробник|品牌|ブランド|メーカー"
    r"|브랜드"
)
OTHER_PRODUCTS = _phrases(
    r"(?:related|similar|recommended|other|more|popular|featured) (?:products|items|ads|listings|books)"
    r"|(?:may|might|customers|people) also|also (?:bought|viewed|like)|recently viewed|bought together"
    r"|goes well with|complete the look|ähnliche \w+|more from|kauften auch|auch gefallen|zuletzt angesehen"
    r"|similaires|aimerez aussi|relacionados|similares|también te|correlati|simili|gerelateerde|podobne"
    r"|похожие|также покупают|с этим товаром|相[关關]商品|関連商品"
)

PRICE_NAME = re.compile(r"price|preis|prix|precio|prezzo|preco|prijs|\b(?:pris|cena|fiyat|cost|prc|amount)\b")
CURRENT_NAME = _names(
    r"(?:sale|special|final|current|now|new|our|actual|offer|promo|selling|main|ins)(?:price)?"
)
FORMER_NAME = _names(
    r"(?:old|was|before|previous|prev|compare|original|retail|rrp|msrp|mrp|uvp|strike\w*|crossed|market|regular|standard|normal)(?:price)?"
    r"|list ?price|price(?:old|was)|barre|streichpreis|antes"
)
EXTRA_NAME = _names(
    r"sav(?:e|ings?)|ship(?:ping)?|delivery|courier|instal+ments?|month(?:ly)?|financ\w+|credit|klarna|afterpay"
    r"|affirm|per|points|bonus|coupon|warranty|addon|member|tier|(?:excl?|excluding|without) (?:vat|tax)"
    r"|price tax|unit price|base ?price|grundpreis|rewards?|subtotal|deposit|fee|banner|announcement"
)
STOCK_NAME = re.compile(r"stock|availab|inventory|sold ?out|disponib|verfueg|voorraad")
OPTION_NAME = _names(
    r"options?|swatch(?:es)?|sizes?|variants?|badges?|tooltip|modal|popup|pickup|error|template"
)
BUY_NAME = re.compile(r"add ?(?:to|2)? ?(?:cart|bag|basket)|\b(?:buy|atc)\b|cart add|to ?(?:cart|basket)")
BUTTON_NAME = re.compile(r"btn|button")
QUANTITY_NAME = re.compile(r"\b(?:qty|quantity)\b", re.IGNORECASE)
SKU_NAME = _names(r"sku|(?:product|item|article) (?:code|number|ref|reference)|articul|artikelnummer")
SKU_FIELD = re.compile(
    r"(?i)(?:data-)?(?:(?:product|item)[-_]?)?sku|data-(?:product|article)-?(?:code|number)"
)
BRAND_NAME = _names(r"(?:product (?:\w+ )?)(?:brand|vendor|manufacturer)|^brand(?: name)?$")
DESCRIPTION_NAME = _names(r"description|desc|beschreibung|descripcion|descrizione")
TITLE_NAME = _names(r"title|name|heading")
NEIGHBOUR_NAME = re.compile(
    r"related|recommend|up ?sell|cross ?sell|similar|\balso\b|recently|viewed|suggest|bought together"
    r"|mini ?(?:cart|basket|bag)|cart (?:drawer|dropdown|total|summary|preview)|(?:header|side) cart"
    r"|breadcrumb|mega ?menu|\b(?:cookie|newsletter)|^(?:site |page )?(?:footer|header)$"
)

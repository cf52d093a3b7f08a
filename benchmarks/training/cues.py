"""Words that mean the same to the model, so that what it learns of one holds for the rest.

Most labelled pages are in English or German. Only the first seven bytes of a word count.
"""

import numpy as np

from aro.extract.article.tokens import BUCKETS, Array, Tokens

IN_NAMES = {
    "body": "body entry prose richtext rte wysiwyg bodytext story markdown paragraph fliesstext cuerpo testo",
    "lead": """lead lede intro introduction standfirst dek deck subtitle subhead subline summary abstract
        perex chapo chapeau vorspann einleitung anreisser bajada entradilla sommario ingress description""",
    "caption": """caption figcaption figure credit credits copyright photo foto image img picture gallery
        bild bildunterschrift legende cutline slideshow""",
    "comment": """comment comments kommentar disqus respond reply replies pingback trackback discussion
        comentario talkback livefyre coral""",
    "teaser": """related recommended teaser similar popular trending more also next prev previous latest
        recent crp yarpp outbrain taboola recirc upsell crosssell suggested promo readmore mehr verwandt""",
    "card": "card cards tile item excerpt thumb thumbnail grid carousel slider swiper slick",
    "about": """author byline bio autor auteur meta date time timestamp published posted updated tags tag
        categories dateline kicker vcard""",
    "appeal": """share sharing sharedaddy shariff social newsletter subscribe signup cta paywall donate
        follow login register abo print rating cookie cookies consent gdpr disclaimer disclosure ad ads
        advert sponsor banner werbung anzeige popup modal""",
    "frame": "sidebar aside widget footer menu nav navbar navigation breadcrumb toc pagination rail toolbar",
    "emphasis": "strong b em i small",
    "review": "review reviews testimonial yotpo okendo jdgm stamped bv",
    "panel": "accordion faq tab tabs tabpanel collapse details specs specification features",
}
IN_TEXT = {
    "comment": """comment comments commented reply replies pingback trackback moderated moderation kommentar
        antworten netiquette diskussion comentario responder répondre rispondi komentarz reacties reageer
        комментарий ответить""",
    "teaser": """related recommended also read more similar popular trending previous next latest watch see
        lesen lies mehr weitere weiterlesen ähnliche interessant thema themen beiträge verwandte passend
        empfohlen nächster vorheriger zurück lire lisez aussi également también lea leer interesar
        relacionado leggi anche correlati leia também veja czytaj zobacz także lees läs читайте также""",
    "credit": """photo photos photograph image images credit credits getty reuters afp ap dpa epa
        shutterstock istock unsplash pixabay flickr imago alamy courtesy source caption foto fotos bild
        bilder quelle abbildung beitragsbild titelbild screenshot fuente crédit fonte źródło фото источник
        copyright""",
    "appeal": """subscribe subscription newsletter signup inbox login register donate donation follow share
        facebook twitter instagram whatsapp pinterest linkedin telegram click email abonnieren abo anmelden
        einloggen eingeloggt registrieren spenden unterstützen teilen folgen folge drucken klicken abonnez
        partager suivez suscríbete compartir síguenos iscriviti condividi assine udostępnij
        подписывайтесь""",
    "notice": """cookies privacy policy terms rights reserved affiliate commission advertisement sponsored
        disclaimer javascript browser datenschutz impressum anzeige werbung provision einwilligung zustimmen
        publicité publicidad pubblicità reklama реклама""",
    "about": """by posted published updated tags tagged filed category author editor reporter correspondent
        journalist writer contact minutes min von autor autorin redakteur veröffentlicht aktualisiert
        schlagwörter kategorie kontakt lesezeit uhr auteur publié publicado pubblicato автор""",
    "reader": "you your yours du dich dir dein deine euch ihr vous votre usted tu",
    "speech": "said says told according sagte sagt erklärte laut selon dijo según detto disse заявил",
}


def table(cues: dict[str, str]) -> Array:
    """For each bucket, the number of its kind of cue, from 1. Other words have 0."""
    tokens = Tokens(list(cues.values()))
    kinds = np.zeros(BUCKETS, np.uint8)
    kinds[tokens.buckets] = tokens.rows + 1
    return kinds

"""Made-up pages, with as much template round them as a real site has."""

ENGLISH = [
    "The harbour wall was raised by half a metre this winter, after two spring tides in a row came over the "
    "top of it and flooded the fish market.",
    "Engineers had warned for years that the old stones were sinking. The council put the work off twice, "
    "because the money was needed for the school roof.",
    "Boat owners say that the new wall makes the entrance harder to see at night, and they have asked for a "
    "second light to be put on the eastern arm.",
    "A decision is expected in May. Until then, the pilot will meet any vessel that asks for help, at no "
    "charge, at the outer buoy.",
    "The market opens again on Saturday, with a new floor and with its cold store moved upstairs, well out "
    "of the reach of the water.",
]
GERMAN = [
    "Die Hafenmauer wurde in diesem Winter um einen halben Meter erhöht, nachdem zwei Springfluten den "
    "Fischmarkt unter Wasser gesetzt hatten.",
    "Ingenieure hatten seit Jahren gewarnt, dass die alten Steine absinken. Der Rat verschob die Arbeiten "
    "zweimal, weil das Geld fehlte.",
    "Eine Entscheidung über ein zweites Leuchtfeuer wird im Mai erwartet.",
]
RUSSIAN = [
    "Этой зимой стену гавани подняли на полметра, после того как два прилива подряд затопили рыбный рынок.",
    "Инженеры много лет предупреждали, что старые камни оседают, но совет дважды откладывал работы.",
    "Решение о втором маяке ожидается в мае.",
]
CHINESE = [
    "今年冬天，港口的堤墙加高了半米。此前，连续两次大潮漫过堤顶，淹没了鱼市。",
    "工程师多年来一直警告说，旧石块正在下沉，但议会两次推迟了工程。",
    "是否增设第二座灯塔，预计将在五月决定。",
]


def _links(name, count):
    return "".join(f'<li class="item"><a href="/{n}">{name} {n}</a></li>' for n in range(count))


def comment(author, words, replies=""):
    return (
        f'<li class="comment"><article class="comment-body"><footer class="comment-meta">'
        f'<div class="comment-author"><b>{author}</b> says:</div></footer><p>{words}</p>'
        f'<div class="reply"><a href="#respond">Reply</a></div></article><ol>{replies}</ol></li>'
    )


def news_page(paragraphs, below=""):
    first, *rest = [f"<p>{paragraph}</p>" for paragraph in paragraphs] or [""]
    return f"""<title>Headline</title>
    <header class="site-header"><img src="logo.png"><div class="brand">The Coast Paper</div>
      <nav><ul>{_links("Section", 8)}</ul></nav></header>
    <div class="cookie-notice"><p class="small">We use cookies to improve your experience.</p></div>
    <div class="page"><div class="row"><div class="column wide">
      <article class="story"><h1 class="headline">Headline</h1><div class="byline">By Staff</div>
        <ul class="share">{_links("Share", 3)}</ul>
        <div class="story-body">{first}<img src="harbour.jpg" alt="Harbour">
          <div class="ad-slot">Advertisement</div>{"".join(rest)}</div>
        <ul class="tags">{_links("Tag", 3)}</ul></article>
      {below}
      <section class="related"><h2 class="label">Related</h2><ul>{_links("Related story", 5)}</ul></section>
    </div><aside class="sidebar"><h3>Most read</h3><ol>{_links("Popular story", 5)}</ol></aside></div></div>
    <form class="newsletter"><label>Email</label><input> <button>Sign up</button></form>
    <footer><p>All rights reserved.</p></footer>"""

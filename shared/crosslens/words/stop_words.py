"""Each language's articles, pronouns, prepositions and conjunctions."""

from functools import cache

from crosslens.words.folding import fold

DEFAULT_LANGUAGE = "english"

# Left out are those that mean something else without their accents, such as the French thé and the Italian tè.
_STOP_WORDS = {
    "arabic": "في من على إلى عن مع و أو هذا هذه ذلك التي الذي هو هي",
    "danish": "af at de den der det eller en er et for fra har i med og om på som til uden",
    "dutch": "aan bij dat de die dit een en het in is met naar of om op te uit van voor zijn zonder",
    "english": """
        a about after against although am amid among an and any anybody anyone anything are as at be because been
        before being beside between both but by could did do does during each everybody everyone everything for from
        had has have he her hers herself him himself his how i if in into is it its itself me my myself nor of on onto
        or our ours ourselves shall she should since so some something such than that the their theirs them themselves
        then there these they this those to too toward towards unless until upon versus very via was we were what when
        where whereas whether which while who whom whose why with without would you your yours yourself
        """,
    "finnish": "ei että ilman ja joka kanssa kuin mutta ne on ovat se sekä tai tämä",
    "french": """
        à au aux avec ce ces cette d dans de des du elle en est et il l la le les ou par pour qui sans sur un une
        """,
    "german": """
        am an auf aus bei das dem den der des die ein eine einem einen einer eines für im in ist mit oder ohne und vom
        von zu zum zur
        """,
    "hungarian": "a az egy és ez hogy is meg nélkül vagy van",
    "italian": "a al alla che con da dal dei del della delle di e gli i il in l la le lo nel o per senza su un una uno",
    "norwegian": "av de den det eller en er et for fra har i med og om på som til uten",
    "portuguese": "a ao as com da das de do dos e em na nas no nos o os ou para por que sem um uma",
    "romanian": "al ale cu de din este în la o pe pentru sau și un",
    "russian": "а без в во для до за и из или к как на но о от по с со у что это",
    "spanish": "a al con de del el en es la las lo los o para por que sin su un una unas unos y",
    "swedish": "att av de den det eller en ett för från har i med och om på som till utan är",
}


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(fold(_STOP_WORDS.get(language or DEFAULT_LANGUAGE, "")).split())

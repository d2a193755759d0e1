"""Whether an addition could be taken as a slight on someone.

頭が機能しない is a fair thing to say of oneself, and an insult beside 祖母. Japanese leaves its subjects out, so no
put-down is safe in a sentence that mentions another person.
"""

import re
from functools import lru_cache

from dajare_rl.japanese.words import words_of

_PUT_DOWN = re.compile(
    "機能し(?:な|て)|頭[がの](?:悪|弱|固|回ら|だれ|おかし)|馬鹿|バカ(?!ンス)|ばか[なにだで]|アホ|あほ|間抜け|まぬけ|愚か|おろか|"
    "無能|能なし|役立たず|役に立たな|使えな|ポンコツ|ろくでもな|下手(?!に)|へたくそ|不器用|音痴|ドジ|鈍[いく感]|のろ[のまい]|"
    "とろい|ボケ|ぼけ[っーてた]|無知|幼稚[なで]|だらしな|情けな|みっともな|頼りな[いく]|冴えな|無様|ぶざま|怠け|なまけ|怠惰|"
    "怠慢|ダサ|(?<!く)ださ[いく]|ブス|不細工|醜|デブ|太っ[たて]|禿|ハゲ|老け|貧相|下品|不潔|汚[いくら]|臭[いく]|"
    "キモ|気持ち悪|うざ|しつこ|うるさ|ずる[い賢]|図々し|ずうずうし|生意気|意地悪|わがまま|ケチ(?!ャ)|けち[なだでく]|卑怯|"
    "腹黒|薄情|陰気|根暗|短気|頑固|優柔不断|仏頂面|むすっと|変人|最低[なだで]|(?:駄目|ダメ|だめ)な|邪魔[なだ]|失格"
)
_PERSON = re.compile(
    "(?:[母父兄姉弟妹親夫妻娘孫嫁婿姑舅甥姪客彼君僚友人者員師長主様氏達方婆爺]|子|子供|兄弟|家族|旦那|女房|彼女|女性|男性|"
    "先生|生徒|学生|上司|部下|先輩|後輩|同期|仲間|相手|選手|監督|医|さん|ちゃん|貴方|皆|奴|ママ|パパ|スタッフ|コーチ|男|女)$"
)
"""How the lemma of a word for a person ends."""
_NO_PERSON = frozenset(
    {
        "方",
        "様",
        "一人",
        "菓子",
        "椅子",
        "帽子",
        "様子",
        "調子",
        "餃子",
        "電子",
        "辛子",
        "工夫",
        "大丈夫",
        "丈夫",
        "成長",
    }
)


def belittles(addition: str, sentence: str) -> bool:
    """Whether the addition holds a put-down, and the sentence someone whom it could be said of."""
    return _PUT_DOWN.search(addition) is not None and _mentions_a_person(sentence)


@lru_cache(maxsize=256)
def _mentions_a_person(sentence: str) -> bool:
    return any(
        word.detail == "人名" or (word.lemma not in _NO_PERSON and _PERSON.search(word.lemma))
        for word in words_of(sentence)
        if word.pos in ("名詞", "代名詞", "接尾辞")
    )

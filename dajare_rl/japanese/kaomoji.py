"""A pattern for faces made of characters, such as m(_ _)m and (´・ω・`)ノシ, in narrow ASCII."""

# The letters that serve as eyes, mouths and hands. Any other letter or digit makes the brackets a remark: (月・火).
_FEATURE = r"[oOTmvVwxXpqbdun03cεзДдωσΦΘθﾟﾉノｼシーｰっつ艸人皿益口ロﾛ灬罒ェｪエｴへヘﾍ一二ᴗᵕˊˋˇ_\u0250-\u02ff\u0600-\u1dbf]"
_SYMBOL = r"[^\w()\n「」、]"
# A face has some part that a list or a sum has not: (3, 0) and (x+v) are none.
_TELLING = r"(?=[^()\n]{0,20}?(?:[^\w\s(),.+/=%:~〜-]|[_εзДдωΦ艸ᴗ]|T[oOwm.]?T|-\.-))"
_FACE = rf"\({_TELLING}(?:{_FEATURE}|{_SYMBOL}){{2,24}}+\)"
_LEFT_ARM = r"(?:(?<![A-Za-z])[mdbpqov]|[ヽヾ٩\\Σ∑σφψε┐╮⊂っ](?<![ぁ-ゖ]っ))"
_RIGHT_ARM = r"(?:[mdbpqovy](?![A-Za-z])|[ノﾉ][シｼ]?(?![ァ-ー])|[ゞゝ۶و/σφψ┌╭⊃]|[っつ](?![ぁ-ゖ]))"
_BARE = r"\^[_oω.-]?\^;?|>[_.]?<|(?<![A-Za-z0-9])(?:orz|OTL|T[_^]T|;_;|[:;]-?[)DP]|XD)(?![A-Za-z0-9])"

KAOMOJI = rf"{_LEFT_ARM}?{_FACE}{_RIGHT_ARM}?|{_BARE}"

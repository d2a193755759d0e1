"""Words that people read in more than one way."""

USUAL_READINGS = {"私": "ワタシ", "日本": "ニホン", "明日": "アシタ"}
"""Where UniDic's first choice is the formal reading and not the everyday one."""

OTHER_READINGS: dict[str, tuple[str, ...]] = {
    "市場": ("イチバ", "シジョー"),
    "辛え": ("カレー", "ツレー"),
    "辛い": ("カライ", "ツライ"),
}

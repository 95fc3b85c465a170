import re

from inkgrep.export.sheet import contact_sheet


def test_hits_of_several_pages_keep_their_order_and_their_remarks(own_index):
    hits = list(own_index.search("the"))
    sheet = contact_sheet("the", hits, [f"remark {rank}" for rank in range(len(hits))])
    figures = re.findall(r"<mark>(.*?)</mark>.* · (\S+), page 1</small><p>remark (\d+)", sheet)
    assert figures == [(hit.text, hit.page.name, str(rank)) for rank, hit in enumerate(hits)]

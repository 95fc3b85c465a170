import pytest

from inkgrep.language.years import years_of

YEARS = {
    (1755, 1755): "1755|c. 1755|[ca.1755?]|1755-03|1755-03-12|1755-03-12T00:00:00Z|17550312|12.03.1755|3/12/1755"
    "|1755/03/12|12 March 1755|March 12, 1755|um 1755|12.3. 1755|1755.03.12",
    (1903, 1912): "1903-1912|1903 – 1912|1903–12|1903/1912|between 1903 and 1912|1903 bis 1912|1903-01-01/1912-12-31"
    "|1 May 1903 - 3 June 1912|ca. 1903-ca. 1912|01.05.1903-03.06.1912|de 1903 à 1912",
    (1750, 1751): "1750/51|1750-51",
    (1750, 1759): "1750s|175-|[175-?]|175x",
    (1700, 1799): "18th century|18. Jahrhundert|18e siècle|17--|17uu|18th c.",
    (1700, 1899): "18th-19th century|18./19. Jh.",
    (825, 850): "825-850",
    (0, 1750): "before 1750",
}


@pytest.mark.parametrize(("date", "years"), [(d, years) for years, dates in YEARS.items() for d in dates.split("|")])
def test_dates_as_catalogues_write_them(date, years):
    assert years_of(date) == [years]


def test_separate_years_are_no_range():
    assert years_of("1750, 1780-1785") == [(1750, 1750), (1780, 1785)]


@pytest.mark.parametrize("date", ["", "undated", "s.d.", "12", "1234567"])
def test_no_year(date):
    assert years_of(date) == []

<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Metadata>
    <Creator>inkgrep</Creator>
    <Created>2027-01-02T11:42:36+00:00</Created>
    <LastChange>2027-01-02T11:42:36+00:00</LastChange>
  </Metadata>
  <Page imageFilename="register.jpg" imageWidth="1400" imageHeight="1000">
    <ReadingOrder>
      <OrderedGroup id="order">
        <RegionRefIndexed index="0" regionRef="r1"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1">
      <Coords points="1232,498 1232,687 1231,776 1229,868 441,880 89,878 86,837 87,198 89,137 95,94 789,94 972,94 1220,112 1229,384 1232,480"/>
      <TextLine id="r1l1">
        <Coords points="204,153 89,137 95,94 209,110"/>
        <Baseline points="90,130 209,130"/>
        <Word id="r1l1w1">
          <Coords points="90,97 210,97 210,147 90,147"/>
          <TextEquiv conf="1.000">
            <Unicode>Meyer</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Meyer</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l2">
        <Coords points="563,128 441,128 441,113 563,113"/>
        <Baseline points="440,130 565,131"/>
        <Word id="r1l2w1">
          <Coords points="441,113 564,113 564,129 441,129"/>
          <TextEquiv conf="1.000">
            <Unicode>weaver</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>weaver</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l3">
        <Coords points="972,144 789,144 789,94 972,94"/>
        <Baseline points="790,130 978,130"/>
        <Word id="r1l3w1">
          <Coords points="789,94 973,94 973,145 789,145"/>
          <TextEquiv conf="1.000">
            <Unicode>Augsburg</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Augsburg</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l4">
        <Coords points="1220,129 1160,129 1160,112 1220,112"/>
        <Baseline points="1160,130 1224,131"/>
        <Word id="r1l4w1">
          <Coords points="1160,112 1221,112 1221,130 1160,130"/>
          <TextEquiv conf="1.000">
            <Unicode>1841</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1841</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l5">
        <Coords points="90,231 87,198 201,188 204,221"/>
        <Baseline points="90,222 207,222"/>
        <Word id="r1l5w1">
          <Coords points="90,191 204,191 204,231 90,231"/>
          <TextEquiv conf="1.000">
            <Unicode>Smith</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Smith</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l6">
        <Coords points="540,223 440,223 440,187 540,187"/>
        <Baseline points="440,222 548,223"/>
        <Word id="r1l6w1">
          <Coords points="440,187 541,187 541,224 440,224"/>
          <TextEquiv conf="1.000">
            <Unicode>baker</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>baker</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l7">
        <Coords points="790,231 788,196 917,186 920,221"/>
        <Baseline points="790,222 918,222"/>
        <Word id="r1l7w1">
          <Coords points="790,187 918,187 918,231 790,231"/>
          <TextEquiv conf="1.000">
            <Unicode>Bristol</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Bristol</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l8">
        <Coords points="1222,226 1160,226 1160,204 1222,204"/>
        <Baseline points="1160,222 1226,222"/>
        <Word id="r1l8w1">
          <Coords points="1160,204 1223,204 1223,227 1160,227"/>
          <TextEquiv conf="1.000">
            <Unicode>1851</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1851</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l9">
        <Coords points="198,324 90,315 92,285 201,294"/>
        <Baseline points="90,314 204,315"/>
        <Word id="r1l9w1">
          <Coords points="90,287 201,287 201,319 90,319"/>
          <TextEquiv conf="1.000">
            <Unicode>Maier</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Maier</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l10">
        <Coords points="440,330 440,295 550,293 551,328"/>
        <Baseline points="440,314 557,314"/>
        <Word id="r1l10w1">
          <Coords points="440,294 551,294 551,330 440,330"/>
          <TextEquiv conf="1.000">
            <Unicode>cooper</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>cooper</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l11">
        <Coords points="955,328 789,319 791,276 957,285"/>
        <Baseline points="790,314 962,316"/>
        <Word id="r1l11w1">
          <Coords points="789,280 957,280 957,328 789,328"/>
          <TextEquiv conf="1.000">
            <Unicode>Salzburg</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Salzburg</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l12">
        <Coords points="1225,317 1160,317 1160,295 1225,295"/>
        <Baseline points="1160,314 1231,315"/>
        <Word id="r1l12w1">
          <Coords points="1160,295 1226,295 1226,318 1160,318"/>
          <TextEquiv conf="1.000">
            <Unicode>1847</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1847</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l13">
        <Coords points="221,421 89,418 90,377 222,380"/>
        <Baseline points="90,406 231,408"/>
        <Word id="r1l13w1">
          <Coords points="90,377 223,377 223,420 90,420"/>
          <TextEquiv conf="1.000">
            <Unicode>Dupont</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Dupont</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l14">
        <Coords points="440,409 438,369 539,363 541,404"/>
        <Baseline points="440,406 544,406"/>
        <Word id="r1l14w1">
          <Coords points="440,365 541,365 541,407 440,407"/>
          <TextEquiv conf="1.000">
            <Unicode>sailor</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>sailor</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l15">
        <Coords points="790,414 788,377 968,367 970,404"/>
        <Baseline points="790,406 963,406"/>
        <Word id="r1l15w1">
          <Coords points="790,369 970,369 970,413 790,413"/>
          <TextEquiv conf="1.000">
            <Unicode>Marseille</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Marseille</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l16">
        <Coords points="1229,407 1160,407 1160,384 1229,384"/>
        <Baseline points="1160,406 1233,406"/>
        <Word id="r1l16w1">
          <Coords points="1160,384 1230,384 1230,408 1160,408"/>
          <TextEquiv conf="1.000">
            <Unicode>1852</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1852</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l17">
        <Coords points="90,520 87,468 214,462 217,513"/>
        <Baseline points="90,498 221,499"/>
        <Word id="r1l17w1">
          <Coords points="89,462 217,462 217,517 89,517"/>
          <TextEquiv conf="1.000">
            <Unicode>Smyth</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Smyth</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l18">
        <Coords points="549,498 440,498 440,464 549,464"/>
        <Baseline points="440,498 551,498"/>
        <Word id="r1l18w1">
          <Coords points="440,464 550,464 550,499 440,499"/>
          <TextEquiv conf="1.000">
            <Unicode>miller</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>miller</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l19">
        <Coords points="919,500 789,500 789,462 919,462"/>
        <Baseline points="790,498 918,499"/>
        <Word id="r1l19w1">
          <Coords points="789,462 920,462 920,501 789,501"/>
          <TextEquiv conf="1.000">
            <Unicode>Dublin</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Dublin</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l20">
        <Coords points="1232,498 1160,498 1160,480 1232,480"/>
        <Baseline points="1160,498 1235,498"/>
        <Word id="r1l20w1">
          <Coords points="1160,480 1233,480 1233,499 1160,499"/>
          <TextEquiv conf="1.000">
            <Unicode>1838</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1838</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l21">
        <Coords points="198,602 90,593 93,560 201,570"/>
        <Baseline points="90,590 205,590"/>
        <Word id="r1l21w1">
          <Coords points="90,562 201,562 201,597 90,597"/>
          <TextEquiv conf="1.000">
            <Unicode>Meier</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Meier</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l22">
        <Coords points="540,589 440,589 440,556 540,556"/>
        <Baseline points="440,590 542,590"/>
        <Word id="r1l22w1">
          <Coords points="440,556 541,556 541,590 440,590"/>
          <TextEquiv conf="1.000">
            <Unicode>tailor</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>tailor</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l23">
        <Coords points="952,606 789,594 793,550 955,563"/>
        <Baseline points="790,590 955,590"/>
        <Word id="r1l23w1">
          <Coords points="790,557 954,557 954,606 790,606"/>
          <TextEquiv conf="1.000">
            <Unicode>Freiburg</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Freiburg</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l24">
        <Coords points="1230,592 1160,592 1160,571 1230,571"/>
        <Baseline points="1160,590 1233,591"/>
        <Word id="r1l24w1">
          <Coords points="1160,571 1231,571 1231,593 1160,593"/>
          <TextEquiv conf="1.000">
            <Unicode>1849</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1849</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l25">
        <Coords points="252,715 87,679 98,629 263,664"/>
        <Baseline points="90,682 270,683"/>
        <Word id="r1l25w1">
          <Coords points="90,647 261,647 261,701 90,701"/>
          <TextEquiv conf="1.000">
            <Unicode>Lindgren</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Lindgren</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l26">
        <Coords points="440,696 436,666 564,647 569,678"/>
        <Baseline points="440,682 571,682"/>
        <Word id="r1l26w1">
          <Coords points="440,655 568,655 568,697 440,697"/>
          <TextEquiv conf="1.000">
            <Unicode>printer</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>printer</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l27">
        <Coords points="790,703 788,648 947,640 950,695"/>
        <Baseline points="790,682 956,683"/>
        <Word id="r1l27w1">
          <Coords points="789,641 950,641 950,701 789,701"/>
          <TextEquiv conf="1.000">
            <Unicode>Uppsala</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Uppsala</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l28">
        <Coords points="1232,687 1160,687 1160,660 1232,660"/>
        <Baseline points="1160,682 1232,682"/>
        <Word id="r1l28w1">
          <Coords points="1160,660 1233,660 1233,688 1160,688"/>
          <TextEquiv conf="1.000">
            <Unicode>1863</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1863</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l29">
        <Coords points="91,785 88,753 216,741 219,773"/>
        <Baseline points="90,774 215,774"/>
        <Word id="r1l29w1">
          <Coords points="90,745 219,745 219,782 90,782"/>
          <TextEquiv conf="1.000">
            <Unicode>Müller</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Müller</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l30">
        <Coords points="565,772 440,772 440,739 565,739"/>
        <Baseline points="440,774 567,775"/>
        <Word id="r1l30w1">
          <Coords points="440,739 566,739 566,773 440,773"/>
          <TextEquiv conf="1.000">
            <Unicode>brewer</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>brewer</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l31">
        <Coords points="940,775 790,775 790,742 940,742"/>
        <Baseline points="790,774 949,776"/>
        <Word id="r1l31w1">
          <Coords points="790,742 941,742 941,776 790,776"/>
          <TextEquiv conf="1.000">
            <Unicode>Dresden</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Dresden</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l32">
        <Coords points="1231,776 1160,776 1160,753 1231,753"/>
        <Baseline points="1160,774 1236,775"/>
        <Word id="r1l32w1">
          <Coords points="1160,753 1232,753 1232,777 1160,777"/>
          <TextEquiv conf="1.000">
            <Unicode>1855</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1855</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l33">
        <Coords points="89,878 86,837 206,825 210,867"/>
        <Baseline points="90,866 213,867"/>
        <Word id="r1l33w1">
          <Coords points="89,829 210,829 210,878 89,878"/>
          <TextEquiv conf="1.000">
            <Unicode>Smith</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Smith</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l34">
        <Coords points="441,880 439,847 611,837 613,870"/>
        <Baseline points="440,866 618,868"/>
        <Word id="r1l34w1">
          <Coords points="440,839 613,839 613,878 440,878"/>
          <TextEquiv conf="1.000">
            <Unicode>carpenter</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>carpenter</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l35">
        <Coords points="925,865 790,865 790,832 925,832"/>
        <Baseline points="790,866 928,867"/>
        <Word id="r1l35w1">
          <Coords points="790,832 926,832 926,866 790,866"/>
          <TextEquiv conf="1.000">
            <Unicode>London</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>London</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l36">
        <Coords points="1229,868 1160,868 1160,844 1229,844"/>
        <Baseline points="1160,866 1226,867"/>
        <Word id="r1l36w1">
          <Coords points="1160,844 1230,844 1230,869 1160,869"/>
          <TextEquiv conf="1.000">
            <Unicode>1872</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>1872</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>

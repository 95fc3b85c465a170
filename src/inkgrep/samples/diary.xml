<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Metadata>
    <Creator>inkgrep</Creator>
    <Created>2027-01-02T11:42:37+00:00</Created>
    <LastChange>2027-01-02T11:42:37+00:00</LastChange>
  </Metadata>
  <Page imageFilename="diary.jpg" imageWidth="1700" imageHeight="900">
    <ReadingOrder>
      <OrderedGroup id="order">
        <RegionRefIndexed index="0" regionRef="r1"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1">
      <Coords points="1561,713 1561,749 708,756 190,758 45,700 51,255 191,96 1508,104 1553,540"/>
      <TextLine id="r1l1">
        <Coords points="739,160 190,154 191,96 739,102"/>
        <Baseline points="190,140 743,139"/>
        <Word id="r1l1w1">
          <Coords points="190,108 345,108 345,151 190,151"/>
          <TextEquiv conf="1.000">
            <Unicode>Monday.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w2">
          <Coords points="372,98 482,98 482,158 372,158"/>
          <TextEquiv conf="1.000">
            <Unicode>Heavy</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w3">
          <Coords points="504,109 584,109 584,140 504,140"/>
          <TextEquiv conf="1.000">
            <Unicode>rain</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w4">
          <Coords points="609,110 653,110 653,139 609,139"/>
          <TextEquiv conf="1.000">
            <Unicode>all</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w5">
          <Coords points="676,102 740,102 740,143 676,143"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Monday. Heavy rain all the</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l2">
        <Coords points="190,235 190,198 776,189 776,227"/>
        <Baseline points="190,226 778,227"/>
        <Word id="r1l2w1">
          <Coords points="190,199 352,199 352,234 190,234"/>
          <TextEquiv conf="1.000">
            <Unicode>morning,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w2">
          <Coords points="375,194 448,194 448,224 375,224"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w3">
          <Coords points="468,206 513,206 513,226 468,226"/>
          <TextEquiv conf="1.000">
            <Unicode>no</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w4">
          <Coords points="540,192 632,192 632,228 540,228"/>
          <TextEquiv conf="1.000">
            <Unicode>work</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w5">
          <Coords points="657,197 692,197 692,229 657,229"/>
          <TextEquiv conf="1.000">
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w6">
          <Coords points="714,197 777,197 777,228 714,228"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>morning, and no work in the</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l3">
        <Coords points="754,326 190,323 190,276 754,280"/>
        <Baseline points="190,312 760,314"/>
        <Word id="r1l3w1">
          <Coords points="190,277 329,277 329,324 190,324"/>
          <TextEquiv conf="1.000">
            <Unicode>garden.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w2">
          <Coords points="355,281 427,281 427,322 355,322"/>
          <TextEquiv conf="1.000">
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w3">
          <Coords points="450,287 583,287 583,315 450,315"/>
          <TextEquiv conf="1.000">
            <Unicode>carrier</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w4">
          <Coords points="605,283 755,283 755,327 605,327"/>
          <TextEquiv conf="1.000">
            <Unicode>brought</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>garden. The carrier brought</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l4">
        <Coords points="190,411 190,366 732,363 732,408"/>
        <Baseline points="190,398 730,396"/>
        <Word id="r1l4w1">
          <Coords points="190,367 256,367 256,400 190,400"/>
          <TextEquiv conf="1.000">
            <Unicode>two</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w2">
          <Coords points="277,370 399,370 399,402 277,402"/>
          <TextEquiv conf="1.000">
            <Unicode>letters</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w3">
          <Coords points="421,364 492,364 492,397 421,397"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w4">
          <Coords points="512,377 537,377 537,396 512,396"/>
          <TextEquiv conf="1.000">
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w5">
          <Coords points="560,363 673,363 673,410 560,410"/>
          <TextEquiv conf="1.000">
            <Unicode>parcel</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w6">
          <Coords points="697,368 733,368 733,402 697,402"/>
          <TextEquiv conf="1.000">
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>two letters and a parcel of</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l5">
        <Coords points="190,494 190,456 677,447 678,486"/>
        <Baseline points="190,484 682,486"/>
        <Word id="r1l5w1">
          <Coords points="190,457 290,457 290,488 190,488"/>
          <TextEquiv conf="1.000">
            <Unicode>books</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w2">
          <Coords points="317,454 404,454 404,493 317,493"/>
          <TextEquiv conf="1.000">
            <Unicode>from</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w3">
          <Coords points="430,454 492,454 492,491 430,491"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w4">
          <Coords points="513,450 679,450 679,487 513,487"/>
          <TextEquiv conf="1.000">
            <Unicode>harbour.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>books from the harbour.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l6">
        <Coords points="730,584 191,584 191,536 730,536"/>
        <Baseline points="190,570 732,569"/>
        <Word id="r1l6w1">
          <Coords points="191,536 346,536 346,585 191,585"/>
          <TextEquiv conf="1.000">
            <Unicode>Tuesday.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w2">
          <Coords points="367,537 502,537 502,576 367,576"/>
          <TextEquiv conf="1.000">
            <Unicode>Walked</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w3">
          <Coords points="525,541 563,541 563,574 525,574"/>
          <TextEquiv conf="1.000">
            <Unicode>to</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w4">
          <Coords points="590,539 652,539 652,572 590,572"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w5">
          <Coords points="672,536 731,536 731,569 672,569"/>
          <TextEquiv conf="1.000">
            <Unicode>mill</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Tuesday. Walked to the mill</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l7">
        <Coords points="710,669 190,664 190,618 710,623"/>
        <Baseline points="190,656 715,657"/>
        <Word id="r1l7w1">
          <Coords points="190,628 262,628 262,658 190,658"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w2">
          <Coords points="282,628 362,628 362,666 282,666"/>
          <TextEquiv conf="1.000">
            <Unicode>paid</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w3">
          <Coords points="381,620 443,620 443,661 381,661"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w4">
          <Coords points="462,628 544,628 544,660 462,660"/>
          <TextEquiv conf="1.000">
            <Unicode>rent</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w5">
          <Coords points="571,624 625,624 625,669 571,669"/>
          <TextEquiv conf="1.000">
            <Unicode>for</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w6">
          <Coords points="649,628 711,628 711,664 649,664"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>and paid the rent for the</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l8">
        <Coords points="190,758 190,708 708,706 708,756"/>
        <Baseline points="190,742 717,745"/>
        <Word id="r1l8w1">
          <Coords points="190,708 340,708 340,759 190,759"/>
          <TextEquiv conf="1.000">
            <Unicode>quarter.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w2">
          <Coords points="365,716 434,716 434,749 365,749"/>
          <TextEquiv conf="1.000">
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w3">
          <Coords points="455,720 540,720 540,743 455,743"/>
          <TextEquiv conf="1.000">
            <Unicode>river</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w4">
          <Coords points="563,717 590,717 590,746 563,746"/>
          <TextEquiv conf="1.000">
            <Unicode>is</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w5">
          <Coords points="619,711 709,711 709,757 619,757"/>
          <TextEquiv conf="1.000">
            <Unicode>high.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>quarter. The river is high.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l9">
        <Coords points="970,157 970,109 1508,104 1508,152"/>
        <Baseline points="970,140 1508,140"/>
        <Word id="r1l9w1">
          <Coords points="970,109 1191,109 1191,156 970,156"/>
          <TextEquiv conf="1.000">
            <Unicode>Wednesday.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w2">
          <Coords points="1208,111 1237,111 1237,148 1208,148"/>
          <TextEquiv conf="1.000">
            <Unicode>A</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w3">
          <Coords points="1259,109 1331,109 1331,149 1259,149"/>
          <TextEquiv conf="1.000">
            <Unicode>fair</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w4">
          <Coords points="1352,105 1438,105 1438,141 1352,141"/>
          <TextEquiv conf="1.000">
            <Unicode>wind</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w5">
          <Coords points="1466,113 1509,113 1509,141 1466,141"/>
          <TextEquiv conf="1.000">
            <Unicode>at</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Wednesday. A fair wind at</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l10">
        <Coords points="1471,235 970,230 970,194 1471,199"/>
        <Baseline points="970,226 1480,227"/>
        <Word id="r1l10w1">
          <Coords points="970,194 1053,194 1053,232 970,232"/>
          <TextEquiv conf="1.000">
            <Unicode>last.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w2">
          <Coords points="1080,197 1225,197 1225,231 1080,231"/>
          <TextEquiv conf="1.000">
            <Unicode>Planted</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w3">
          <Coords points="1246,197 1352,197 1352,227 1246,227"/>
          <TextEquiv conf="1.000">
            <Unicode>beans</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w4">
          <Coords points="1376,198 1472,198 1472,236 1376,236"/>
          <TextEquiv conf="1.000">
            <Unicode>along</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>last. Planted beans along</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l11">
        <Coords points="1429,322 970,313 971,269 1430,278"/>
        <Baseline points="970,312 1432,312"/>
        <Word id="r1l11w1">
          <Coords points="970,281 1032,281 1032,314 970,314"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w2">
          <Coords points="1059,278 1224,278 1224,313 1059,313"/>
          <TextEquiv conf="1.000">
            <Unicode>southern</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w3">
          <Coords points="1253,276 1337,276 1337,321 1253,321"/>
          <TextEquiv conf="1.000">
            <Unicode>wall,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w4">
          <Coords points="1361,282 1431,282 1431,311 1361,311"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>the southern wall, and</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l12">
        <Coords points="1486,406 970,400 970,361 1486,367"/>
        <Baseline points="970,398 1487,398"/>
        <Word id="r1l12w1">
          <Coords points="970,370 1108,370 1108,402 970,402"/>
          <TextEquiv conf="1.000">
            <Unicode>mended</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w2">
          <Coords points="1133,366 1195,366 1195,402 1133,402"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w3">
          <Coords points="1220,365 1365,365 1365,398 1220,398"/>
          <TextEquiv conf="1.000">
            <Unicode>orchard</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w4">
          <Coords points="1397,374 1487,374 1487,406 1397,406"/>
          <TextEquiv conf="1.000">
            <Unicode>gate.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>mended the orchard gate.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l13">
        <Coords points="1536,506 969,499 970,447 1536,454"/>
        <Baseline points="970,484 1534,483"/>
        <Word id="r1l13w1">
          <Coords points="970,448 1162,448 1162,502 970,502"/>
          <TextEquiv conf="1.000">
            <Unicode>Thursday.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l13w2">
          <Coords points="1180,451 1250,451 1250,490 1180,490"/>
          <TextEquiv conf="1.000">
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l13w3">
          <Coords points="1275,452 1421,452 1421,493 1275,493"/>
          <TextEquiv conf="1.000">
            <Unicode>captain</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l13w4">
          <Coords points="1437,462 1537,462 1537,486 1437,486"/>
          <TextEquiv conf="1.000">
            <Unicode>came</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Thursday. The captain came</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l14">
        <Coords points="1553,578 970,578 970,540 1553,540"/>
        <Baseline points="970,570 1558,573"/>
        <Word id="r1l14w1">
          <Coords points="970,543 1008,543 1008,576 970,576"/>
          <TextEquiv conf="1.000">
            <Unicode>to</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l14w2">
          <Coords points="1032,540 1150,540 1150,571 1032,571"/>
          <TextEquiv conf="1.000">
            <Unicode>dinner</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l14w3">
          <Coords points="1175,540 1248,540 1248,573 1175,573"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l14w4">
          <Coords points="1273,542 1343,542 1343,574 1273,574"/>
          <TextEquiv conf="1.000">
            <Unicode>told</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l14w5">
          <Coords points="1368,551 1407,551 1407,572 1368,572"/>
          <TextEquiv conf="1.000">
            <Unicode>us</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l14w6">
          <Coords points="1435,546 1471,546 1471,579 1435,579"/>
          <TextEquiv conf="1.000">
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l14w7">
          <Coords points="1493,540 1554,540 1554,576 1493,576"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>to dinner and told us of the</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l15">
        <Coords points="970,671 970,620 1538,618 1538,669"/>
        <Baseline points="970,656 1537,653"/>
        <Word id="r1l15w1">
          <Coords points="970,629 1089,629 1089,658 970,658"/>
          <TextEquiv conf="1.000">
            <Unicode>winter</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l15w2">
          <Coords points="1113,625 1147,625 1147,654 1113,654"/>
          <TextEquiv conf="1.000">
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l15w3">
          <Coords points="1171,619 1405,619 1405,671 1171,671"/>
          <TextEquiv conf="1.000">
            <Unicode>Gothenburg,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l15w4">
          <Coords points="1424,618 1539,618 1539,655 1424,655"/>
          <TextEquiv conf="1.000">
            <Unicode>where</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>winter in Gothenburg, where</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l16">
        <Coords points="1561,749 970,747 970,712 1561,713"/>
        <Baseline points="970,742 1565,745"/>
        <Word id="r1l16w1">
          <Coords points="970,712 1034,712 1034,746 970,746"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l16w2">
          <Coords points="1057,713 1184,713 1184,748 1057,748"/>
          <TextEquiv conf="1.000">
            <Unicode>timber</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l16w3">
          <Coords points="1207,715 1297,715 1297,749 1207,749"/>
          <TextEquiv conf="1.000">
            <Unicode>froze</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l16w4">
          <Coords points="1325,718 1364,718 1364,747 1325,747"/>
          <TextEquiv conf="1.000">
            <Unicode>to</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l16w5">
          <Coords points="1383,713 1446,713 1446,748 1383,748"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l16w6">
          <Coords points="1472,714 1562,714 1562,746 1472,746"/>
          <TextEquiv conf="1.000">
            <Unicode>deck.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>the timber froze to the deck.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l17">
        <Coords points="80,700 45,700 51,255 85,255"/>
        <Baseline points="79,700 79,248"/>
        <Word id="r1l17w1">
          <Coords points="47,533 80,533 80,701 47,701"/>
          <TextEquiv conf="1.000">
            <Unicode>remember</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l17w2">
          <Coords points="52,456 83,456 83,512 52,512"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l17w3">
          <Coords points="50,255 80,255 80,436 50,436"/>
          <TextEquiv conf="1.000">
            <Unicode>blacksmith</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>remember the blacksmith</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>

<?xml version='1.0' encoding='UTF-8'?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Metadata>
    <Creator>inkgrep</Creator>
    <Created>2027-01-02T11:42:36+00:00</Created>
    <LastChange>2027-01-02T11:42:36+00:00</LastChange>
  </Metadata>
  <Page imageFilename="letter.jpg" imageWidth="1400" imageHeight="1300">
    <ReadingOrder>
      <OrderedGroup id="order">
        <RegionRefIndexed index="0" regionRef="r1"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="r1">
      <Coords points="1207,97 1207,149 1152,933 1106,1182 699,1180 110,1098 109,1014 109,844 109,294 109,211 480,91"/>
      <TextLine id="r1l1">
        <Coords points="1207,149 480,144 480,91 1207,97"/>
        <Baseline points="480,131 1214,134"/>
        <Word id="r1l1w1">
          <Coords points="480,92 672,92 672,146 480,146"/>
          <TextEquiv conf="1.000">
            <Unicode>Hamburg,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w2">
          <Coords points="693,101 751,101 751,134 693,134"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w3">
          <Coords points="774,101 858,101 858,142 774,142"/>
          <TextEquiv conf="1.000">
            <Unicode>14th</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w4">
          <Coords points="887,99 923,99 923,138 887,138"/>
          <TextEquiv conf="1.000">
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w5">
          <Coords points="951,95 1074,95 1074,140 951,140"/>
          <TextEquiv conf="1.000">
            <Unicode>March</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l1w6">
          <Coords points="1104,98 1208,98 1208,145 1104,145"/>
          <TextEquiv conf="1.000">
            <Unicode>1846</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Hamburg, the 14th of March 1846</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l2">
        <Coords points="110,258 109,211 424,205 425,252"/>
        <Baseline points="110,245 423,244"/>
        <Word id="r1l2w1">
          <Coords points="110,211 171,211 171,258 110,258"/>
          <TextEquiv conf="1.000">
            <Unicode>My</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w2">
          <Coords points="198,210 283,210 283,243 198,243"/>
          <TextEquiv conf="1.000">
            <Unicode>dear</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l2w3">
          <Coords points="309,206 426,206 426,247 309,247"/>
          <TextEquiv conf="1.000">
            <Unicode>sister,</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>My dear sister,</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l3">
        <Coords points="109,344 109,294 1172,281 1172,332"/>
        <Baseline points="110,329 1178,322"/>
        <Word id="r1l3w1">
          <Coords points="109,294 175,294 175,336 109,336"/>
          <TextEquiv conf="1.000">
            <Unicode>We</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w2">
          <Coords points="203,307 296,307 296,329 203,329"/>
          <TextEquiv conf="1.000">
            <Unicode>came</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w3">
          <Coords points="326,294 402,294 402,328 326,328"/>
          <TextEquiv conf="1.000">
            <Unicode>into</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w4">
          <Coords points="424,290 483,290 483,329 424,329"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w5">
          <Coords points="510,290 665,290 665,325 510,325"/>
          <TextEquiv conf="1.000">
            <Unicode>harbour</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w6">
          <Coords points="691,305 735,305 735,324 691,324"/>
          <TextEquiv conf="1.000">
            <Unicode>on</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w7">
          <Coords points="765,291 916,291 916,336 765,336"/>
          <TextEquiv conf="1.000">
            <Unicode>Monday</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w8">
          <Coords points="947,287 1034,287 1034,325 947,325"/>
          <TextEquiv conf="1.000">
            <Unicode>with</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w9">
          <Coords points="1056,299 1080,299 1080,318 1056,318"/>
          <TextEquiv conf="1.000">
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l3w10">
          <Coords points="1102,282 1173,282 1173,330 1102,330"/>
          <TextEquiv conf="1.000">
            <Unicode>fair</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>We came into the harbour on Monday with a fair</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l4">
        <Coords points="1145,426 109,426 109,377 1145,377"/>
        <Baseline points="110,413 1148,419"/>
        <Word id="r1l4w1">
          <Coords points="109,377 210,377 210,413 109,413"/>
          <TextEquiv conf="1.000">
            <Unicode>wind</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w2">
          <Coords points="234,381 310,381 310,415 234,415"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w3">
          <Coords points="334,393 357,393 357,412 334,412"/>
          <TextEquiv conf="1.000">
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w4">
          <Coords points="386,385 451,385 451,427 386,427"/>
          <TextEquiv conf="1.000">
            <Unicode>full</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w5">
          <Coords points="480,392 583,392 583,425 480,425"/>
          <TextEquiv conf="1.000">
            <Unicode>cargo</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w6">
          <Coords points="605,381 643,381 643,423 605,423"/>
          <TextEquiv conf="1.000">
            <Unicode>of</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w7">
          <Coords points="662,378 800,378 800,420 662,420"/>
          <TextEquiv conf="1.000">
            <Unicode>timber.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w8">
          <Coords points="822,382 889,382 889,426 822,426"/>
          <TextEquiv conf="1.000">
            <Unicode>The</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w9">
          <Coords points="915,386 1056,386 1056,425 915,425"/>
          <TextEquiv conf="1.000">
            <Unicode>captain</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l4w10">
          <Coords points="1079,377 1146,377 1146,420 1079,420"/>
          <TextEquiv conf="1.000">
            <Unicode>has</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>wind and a full cargo of timber. The captain has</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l5">
        <Coords points="1152,509 110,507 110,453 1152,455"/>
        <Baseline points="110,497 1152,497"/>
        <Word id="r1l5w1">
          <Coords points="110,469 208,469 208,505 110,505"/>
          <TextEquiv conf="1.000">
            <Unicode>given</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w2">
          <Coords points="232,460 354,460 354,500 232,500"/>
          <TextEquiv conf="1.000">
            <Unicode>orders</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w3">
          <Coords points="379,460 461,460 461,501 379,501"/>
          <TextEquiv conf="1.000">
            <Unicode>that</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w4">
          <Coords points="486,457 620,457 620,509 486,509"/>
          <TextEquiv conf="1.000">
            <Unicode>nobody</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w5">
          <Coords points="641,465 736,465 736,500 641,500"/>
          <TextEquiv conf="1.000">
            <Unicode>shall</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w6">
          <Coords points="759,455 854,455 854,500 759,500"/>
          <TextEquiv conf="1.000">
            <Unicode>leave</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w7">
          <Coords points="879,460 938,460 938,500 879,500"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w8">
          <Coords points="960,455 1039,455 1039,510 960,510"/>
          <TextEquiv conf="1.000">
            <Unicode>ship</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l5w9">
          <Coords points="1062,458 1153,458 1153,496 1062,496"/>
          <TextEquiv conf="1.000">
            <Unicode>until</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>given orders that nobody shall leave the ship until</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l6">
        <Coords points="1125,599 110,591 110,534 1125,543"/>
        <Baseline points="110,581 1132,583"/>
        <Word id="r1l6w1">
          <Coords points="110,546 170,546 170,583 110,583"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w2">
          <Coords points="195,548 342,548 342,582 195,582"/>
          <TextEquiv conf="1.000">
            <Unicode>customs</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w3">
          <Coords points="372,537 510,537 510,594 372,594"/>
          <TextEquiv conf="1.000">
            <Unicode>officers</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w4">
          <Coords points="539,540 631,540 631,581 539,581"/>
          <TextEquiv conf="1.000">
            <Unicode>have</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w5">
          <Coords points="649,559 732,559 732,583 649,583"/>
          <TextEquiv conf="1.000">
            <Unicode>seen</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w6">
          <Coords points="756,549 850,549 850,584 756,584"/>
          <TextEquiv conf="1.000">
            <Unicode>these</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w7">
          <Coords points="880,557 1015,557 1015,598 880,598"/>
          <TextEquiv conf="1.000">
            <Unicode>papers,</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w8">
          <Coords points="1039,560 1079,560 1079,582 1039,582"/>
          <TextEquiv conf="1.000">
            <Unicode>so</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l6w9">
          <Coords points="1102,557 1126,557 1126,591 1102,591"/>
          <TextEquiv conf="1.000">
            <Unicode>I</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>the customs officers have seen these papers, so I</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l7">
        <Coords points="110,680 110,633 1111,617 1112,665"/>
        <Baseline points="110,665 1122,666"/>
        <Word id="r1l7w1">
          <Coords points="110,633 210,633 210,666 110,666"/>
          <TextEquiv conf="1.000">
            <Unicode>write</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w2">
          <Coords points="230,634 265,634 265,666 230,666"/>
          <TextEquiv conf="1.000">
            <Unicode>to</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w3">
          <Coords points="289,644 353,644 353,670 289,670"/>
          <TextEquiv conf="1.000">
            <Unicode>you</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w4">
          <Coords points="382,628 471,628 471,677 382,677"/>
          <TextEquiv conf="1.000">
            <Unicode>from</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w5">
          <Coords points="500,643 557,643 557,674 500,674"/>
          <TextEquiv conf="1.000">
            <Unicode>my</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w6">
          <Coords points="581,632 692,632 692,669 581,669"/>
          <TextEquiv conf="1.000">
            <Unicode>cabin.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w7">
          <Coords points="720,624 909,624 909,670 720,670"/>
          <TextEquiv conf="1.000">
            <Unicode>Tomorrow</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w8">
          <Coords points="932,626 993,626 993,666 932,666"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l7w9">
          <Coords points="1016,643 1113,643 1113,666 1016,666"/>
          <TextEquiv conf="1.000">
            <Unicode>mer-</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>write to you from my cabin. Tomorrow the mer-</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l8">
        <Coords points="1078,761 109,761 109,705 1078,705"/>
        <Baseline points="110,749 1083,748"/>
        <Word id="r1l8w1">
          <Coords points="109,710 218,710 218,753 109,753"/>
          <TextEquiv conf="1.000">
            <Unicode>chant</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w2">
          <Coords points="241,708 321,708 321,751 241,751"/>
          <TextEquiv conf="1.000">
            <Unicode>who</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w3">
          <Coords points="347,705 474,705 474,762 347,762"/>
          <TextEquiv conf="1.000">
            <Unicode>bought</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w4">
          <Coords points="503,716 564,716 564,752 503,752"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w5">
          <Coords points="583,708 708,708 708,753 583,753"/>
          <TextEquiv conf="1.000">
            <Unicode>timber</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w6">
          <Coords points="728,717 799,717 799,751 728,751"/>
          <TextEquiv conf="1.000">
            <Unicode>will</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w7">
          <Coords points="821,729 910,729 910,747 821,747"/>
          <TextEquiv conf="1.000">
            <Unicode>come</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l8w8">
          <Coords points="938,710 1079,710 1079,752 938,752"/>
          <TextEquiv conf="1.000">
            <Unicode>aboard,</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>chant who bought the timber will come aboard,</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l9">
        <Coords points="1103,853 109,844 109,789 1103,798"/>
        <Baseline points="110,833 1112,838"/>
        <Word id="r1l9w1">
          <Coords points="109,790 187,790 187,834 109,834"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w2">
          <Coords points="209,796 292,796 292,835 209,835"/>
          <TextEquiv conf="1.000">
            <Unicode>then</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w3">
          <Coords points="320,812 371,812 371,832 320,832"/>
          <TextEquiv conf="1.000">
            <Unicode>we</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w4">
          <Coords points="393,799 462,799 462,835 393,835"/>
          <TextEquiv conf="1.000">
            <Unicode>sail</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w5">
          <Coords points="489,796 547,796 547,846 489,846"/>
          <TextEquiv conf="1.000">
            <Unicode>for</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w6">
          <Coords points="573,794 777,794 777,851 573,851"/>
          <TextEquiv conf="1.000">
            <Unicode>Petersburg</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w7">
          <Coords points="802,796 879,796 879,836 802,836"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l9w8">
          <Coords points="898,798 1104,798 1104,853 898,853"/>
          <TextEquiv conf="1.000">
            <Unicode>Edinburgh.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>and then we sail for Petersburg and Edinburgh.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l10">
        <Coords points="1152,933 110,929 110,873 1152,876"/>
        <Baseline points="110,917 1155,920"/>
        <Word id="r1l10w1">
          <Coords points="110,885 134,885 134,924 110,924"/>
          <TextEquiv conf="1.000">
            <Unicode>I</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w2">
          <Coords points="158,877 249,877 249,918 158,918"/>
          <TextEquiv conf="1.000">
            <Unicode>have</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w3">
          <Coords points="277,879 389,879 389,931 277,931"/>
          <TextEquiv conf="1.000">
            <Unicode>found</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w4">
          <Coords points="417,897 441,897 441,916 417,916"/>
          <TextEquiv conf="1.000">
            <Unicode>a</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w5">
          <Coords points="463,877 541,877 541,927 463,927"/>
          <TextEquiv conf="1.000">
            <Unicode>café</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w6">
          <Coords points="565,894 653,894 653,921 565,921"/>
          <TextEquiv conf="1.000">
            <Unicode>near</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w7">
          <Coords points="675,883 735,883 735,919 675,919"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w8">
          <Coords points="759,879 916,879 916,920 759,920"/>
          <TextEquiv conf="1.000">
            <Unicode>harbour</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w9">
          <Coords points="935,882 1053,882 1053,920 935,920"/>
          <TextEquiv conf="1.000">
            <Unicode>where</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l10w10">
          <Coords points="1072,876 1153,876 1153,934 1072,934"/>
          <TextEquiv conf="1.000">
            <Unicode>they</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>I have found a café near the harbour where they</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l11">
        <Coords points="1046,1023 109,1014 109,960 1046,968"/>
        <Baseline points="110,1001 1053,1005"/>
        <Word id="r1l11w1">
          <Coords points="109,960 192,960 192,1016 109,1016"/>
          <TextEquiv conf="1.000">
            <Unicode>keep</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w2">
          <Coords points="213,965 358,965 358,1015 213,1015"/>
          <TextEquiv conf="1.000">
            <Unicode>English</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w3">
          <Coords points="382,977 617,977 617,1014 382,1014"/>
          <TextEquiv conf="1.000">
            <Unicode>newspapers.</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w4">
          <Coords points="633,974 699,974 699,1014 633,1014"/>
          <TextEquiv conf="1.000">
            <Unicode>Tell</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w5">
          <Coords points="721,967 857,967 857,1003 721,1003"/>
          <TextEquiv conf="1.000">
            <Unicode>mother</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w6">
          <Coords points="879,968 962,968 962,1005 879,1005"/>
          <TextEquiv conf="1.000">
            <Unicode>that</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l11w7">
          <Coords points="988,968 1047,968 1047,1005 988,1005"/>
          <TextEquiv conf="1.000">
            <Unicode>the</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>keep English newspapers. Tell mother that the</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l12">
        <Coords points="110,1098 110,1054 1101,1045 1101,1089"/>
        <Baseline points="110,1085 1103,1087"/>
        <Word id="r1l12w1">
          <Coords points="110,1056 231,1056 231,1085 110,1085"/>
          <TextEquiv conf="1.000">
            <Unicode>winter</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w2">
          <Coords points="262,1060 338,1060 338,1086 262,1086"/>
          <TextEquiv conf="1.000">
            <Unicode>was</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w3">
          <Coords points="363,1051 451,1051 451,1088 363,1088"/>
          <TextEquiv conf="1.000">
            <Unicode>mild</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w4">
          <Coords points="471,1053 547,1053 547,1084 471,1084"/>
          <TextEquiv conf="1.000">
            <Unicode>and</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w5">
          <Coords points="567,1055 647,1055 647,1087 567,1087"/>
          <TextEquiv conf="1.000">
            <Unicode>that</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w6">
          <Coords points="671,1059 696,1059 696,1092 671,1092"/>
          <TextEquiv conf="1.000">
            <Unicode>I</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w7">
          <Coords points="721,1062 781,1062 781,1085 721,1085"/>
          <TextEquiv conf="1.000">
            <Unicode>am</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w8">
          <Coords points="802,1060 840,1060 840,1083 802,1083"/>
          <TextEquiv conf="1.000">
            <Unicode>in</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w9">
          <Coords points="862,1052 949,1052 949,1092 862,1092"/>
          <TextEquiv conf="1.000">
            <Unicode>good</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l12w10">
          <Coords points="970,1046 1102,1046 1102,1090 970,1090"/>
          <TextEquiv conf="1.000">
            <Unicode>health.</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>winter was mild and that I am in good health.</Unicode>
        </TextEquiv>
      </TextLine>
      <TextLine id="r1l13">
        <Coords points="1106,1182 699,1180 699,1128 1106,1130"/>
        <Baseline points="700,1169 1106,1170"/>
        <Word id="r1l13w1">
          <Coords points="699,1130 795,1130 795,1178 699,1178"/>
          <TextEquiv conf="1.000">
            <Unicode>Your</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l13w2">
          <Coords points="824,1129 939,1129 939,1182 824,1182"/>
          <TextEquiv conf="1.000">
            <Unicode>loving</Unicode>
          </TextEquiv>
        </Word>
        <Word id="r1l13w3">
          <Coords points="964,1130 1107,1130 1107,1173 964,1173"/>
          <TextEquiv conf="1.000">
            <Unicode>brother</Unicode>
          </TextEquiv>
        </Word>
        <TextEquiv conf="1.000">
          <Unicode>Your loving brother</Unicode>
        </TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>

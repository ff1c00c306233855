"""Each language's function words: they tell which language a text is in, and little else."""

_WORDS = {
    "en": """a about after again all also am an and any are as at be because been before being
        between both but by can could did do does doing during each for from had has have having he
        her here hers him his how i if in into is it its itself just me more most much my no nor
        not of on once only or other our out over same she should so some such than that the their
        them then there these they this those through to too under until up very was we were what
        when where whether which while who whom whose why will with would you your""",
    "de": """aber als am an auch auf aus bei beim bis da dabei damit danach dann das dass dem den
        denn der des die dies diese diesem diesen dieser dieses doch du durch ein eine einem einen
        einer eines er es für gibt haben hat hatte ich ihr ihre im in ist kann kein keine man mit
        muss nach nicht noch nur ob oder sein seine seit sich sie sind so um und uns unter vom von
        vor wann war waren warum was welche welchem welchen welcher welches wem wen wenn wer werden
        wie wir wird wo wurde wurden zu zum zur zwischen über""",
    "nl": """aan als bij dan dat de deze die dit door een en er had hebben heeft het hij hoe
        hoeveel ik in is je kan maar met moet naar niet nog of om ook op over te tot tussen uit van
        voor waar waarom wanneer waren was wat we welk welke werd wie wij worden wordt ze zij
        zijn""",
    "fr": """a au aux avec ce ces cet cette combien comment dans de des du elle elles en entre est
        et il ils je la le les leur leurs mais ne nous on ont ou où par pas pour pourquoi qu quand
        que quel quelle quelles quels qui quoi sa se ses son sont sur un une vous y à été être""",
    "es": """a al como con cuando cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo de del
        donde dónde el ella en entre es esta este está están fue ha han hay la las le lo los más no
        o para pero por que quién qué se ser si sin sobre son su sus un una y""",
    "pt": """a ao aos as com como da das de do dos e ela ele em entre esta este está foi há mais
        mas na nas no nos não o onde os ou para pela pelo por quais qual quando quanto quantos que
        quem se ser seu sobre sua são um uma à é""",
    "it": """a al alla anche che chi ci come con cos cosa da dal dalla degli dei del della delle di
        dove e gli ha hanno i il in la le lo ma nel nella non o per perché più qual quale quali
        quando quanti quanto questa questo se si sono su sul sulla tra un una uno è""",
    "ca": """a al als amb com de del dels el els en és hi i la les més no o on per però qual quan
        quant que qui quin quina què se són un una va""",
    "ro": """a al ale au care ce cine cu cum când cât de din este fost la mai nu o pe pentru prin
        sau se sunt să un unde în și şi""",
    "sv": """att av de den det du efter eller en ett från för han har hon hur i inte jag kan med
        men när och om på ska som till vad var varför vem vi vid vilka vilken vilket är""",
    "da": """af at blev de den der det du efter eller en er et for fra han har hun hvad hvem hvilke
        hvilken hvor hvordan hvorfor hvornår i ikke jeg kan med men og om på skal som til var ved
        vi""",
    "no": """at av ble de den det du eller en er et etter for fra han har hun hva hvem hvilke
        hvilken hvor hvordan hvorfor i ikke jeg kan med men når og om på skal som til var ved vi
        å""",
    "fi": """ei että he hän ja jo joka jos kanssa kuin kuinka kuka kun me mikä miksi milloin missä
        miten mitkä mitä mutta myös ne oli olla on ovat se sekä sen tai tämä voi""",
    "et": """aga ei et ja ka kas kes kui kuidas kus miks millal milline mis ning oli oma on see
        selle või""",
    "hu": """a az azt csak de egy ez ezt hogy hogyan hol is kell ki meg mely melyik mennyi mi mikor
        mint miért már nem vagy van volt és""",
    "pl": """a ale być był była co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy
        kto która które który lub na nie o od oraz po przez się są to w z za że""",
    "cs": """a ale by byl byla co do jak jaká jaké jaký je jsou k kde kdo kdy kolik která které
        který na nebo o od po pro proč při s se to u v ve z za že""",
    "lt": "ar bei bet buvo iki ir iš kad kada kaip kas kiek kodėl kokia koks kur nuo su tai yra į",
    "tr": """ama bir bu da daha de gibi hangi ile için kadar kaç kim mi mu mı nasıl ne neden nedir
        nerede olan olarak ve veya çok şu""",
    "id": """ada adalah akan apa atau bagaimana berapa dalam dan dari dengan di ini itu juga kapan
        ke mana mengapa oleh pada siapa tidak untuk yang""",
    "ru": """а без бы был была были было в во вы где да для до его ее если есть её же за зачем и из
        или их к как какая какие каков какова каково каковы какое какой когда кто ли мы на не но о
        об он она они от по почему при с сколько со так такое то у чем что это этот я""",
    "uk": "або був була від де з коли скільки та хто це чи чому що як яка який які є і із",
    "el": """από αυτό για δεν είναι η θα και με μια να ο οι ποια ποιο ποιος που πού πόσο πότε πώς
        σε στα στη στην στο τα τη την της τι το τον του των ένα ή ήταν""",
    "ar": """أن أو أي أين إلى إن التي الذي تم ذلك على عن في قد كان كانت كم كيف لا لم لماذا ما ماذا
        متى مع من هذا هذه هل هو هي و""",
    "fa": "از است این با برای به چرا چه چگونه چیست در را که کجا یک",
    "he": "או איזה איך איפה אם את גם הוא היא היה זה כי כל כמה לא למה מה מהו מהי מי מתי על עם של",
    "hi": """इस एक और कब कहाँ का कि कितना कितनी कितने की के कैसे को कौन क्या क्यों था थी थे ने पर
        भी में यह वह से है हैं""",
    "ko": "그 누구 몇 무엇 및 수 어느 어디 어떤 어떻게 언제 얼마 얼마나 왜 이",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _WORDS.items()}

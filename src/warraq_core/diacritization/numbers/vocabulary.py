"""The words around a number that tell how it is read. All are in their `plain` spelling."""

# Lists of Arabic words are unreadable as literals, whose commas and quotes change direction.
# ruff: noqa: SIM905

import re

from warraq_core.diacritization.numbers.nouns import word_set

PREPOSITIONS = word_set(
    "في فى من إلى إلي على عن مع حتى منذ مذ بين بعد قبل نحو حوالي حوالى قرابة زهاء خلال عند ضد مقابل لدى دون فوق تحت "
    "أمام حول عبر ضمن طوال طيلة غير سوى كل أول آخر لقاء إثر عقب وسط"
)
ANNEXING = word_set(
    "نسبة قيمة مبلغ مدة سعر معدل طول ارتفاع عمق بعد مسافة مساحة سرعة قوة وزن حجم سعة عمر سن أصل رصيد أغلبية مجموع "
    "إجمالي نتيجة تاريخ حلول مرور مشاركة حضور مقتل إصابة وفاة اعتقال مصرع مواليد أواخر أوائل مطلع نهاية بداية منتصف "
    "صيف شتاء ربيع خريف سباق فئة رقم يوم يومي ليلة صباح مساء فجر واقع تكلفة كلفة فارق غضون حدود ثورة حرب أحداث"
)
"""Nouns that a number after them is the genitive of."""
GOVERN_ACCUSATIVE = word_set(
    "إن أن لكن لأن بأن لعل ليت بلغ بلغت يبلغ تبلغ البالغ البالغة يعادل تعادل يساوي يساوى تساوي يناهز ناهز ناهزت تناهز "
    "يقارب تقارب يتجاوز تتجاوز تجاوز تجاوزت يتعدى تتعدى يفوق تفوق يضم تضم ضم ضمت يشمل تشمل شمل شملت دام دامت استمر "
    "استمرت يستمر تستمر استغرق استغرقت يستغرق تستغرق يمثل تمثل يشكل تشكل يشكلون يمثلون يوافق الموافق"
)
GOVERN_NOMINATIVE = word_set(
    "هناك هنالك ثمة يوجد توجد له لها لهم لديه لديها لديهم لدينا فيه فيها منها منهم بينهم بينها جاء جاءت حضر وصل وصلت "
    "شارك شاركت يشارك تشارك فاز نجا نجح مات توفي توفى لقي لقى قتل أصيب أصيبت جرح غرق مر مرت مضى مضت بقي تبقى يعيش "
    "يعمل"
)
"""A number after one is a subject: of a verb that is intransitive or mostly passive, or of "there is"."""
AMOUNTS_TO = re.compile("[وف]?س?[يت]?(?:بلغ|تجاوز|ناهز|قارب|عادل|عدى)ت?")
"""The number is the object of one, also when the subject comes between."""
MEASURED = re.compile(
    "(?:قدر|طول|عدد|قيمت|وزن|عمر|مساحت|ارتفاع|عمق|سعت|سرعت|نسبت|مدت|حجم|سعر|قوت|تكلفت|عرض)(?:ه|ها|هم|هما)"
)
"""Its length, its price: the number after one is its predicate, unless a verb comes first."""
DASHES = ("-", "–", "—", "ـ")
OPERATORS = {"+": "زَائِدْ", "−": "نَاقِصْ", "×": "فِي", "÷": "عَلَى", "=": "يُسَاوِي"}
LINKS = word_set("و أو أم إلى حتى وحتى / ، , :") | {*DASHES, *OPERATORS}
NOT_COUNTED = PREPOSITIONS | word_set(
    "و أو أم ثم بل لا لم لن ما ماذا إن أن إذ إذا لو قد لقد كان كانت كانوا يكون تكون ليس هو هي هم هما هذا هذه ذلك تلك "
    "هناك هنا حيث حين عندما بعدما بينما حينما كما لما مما فيما لكن لأن لكي كي أي إلا فقط أيضا تقريبا سنويا شهريا "
    "يوميا أسبوعيا صباحا مساء ظهرا ليلا فجرا عصرا حاليا سابقا لاحقا معا جميعا بدلا وفقا نظرا استنادا خاصة نتيجة "
    "مقارنة إضافة ميلادي ميلادية هجري هجرية مئوية أكثر أقل تم أما أمس غدا فقد فإن صفر له لها لهم به بها بهم آخر أخرى "
    "آخرين آخرون أخريات"
)
WITH_PRONOUN = re.compile("(?:من|في|علي|الي|عن|مع|بين|لدي|ان|لكن|لان|بعد|قبل|خلال|ضد|نفس|كل)(?:ه|ها|هم|هما|هن|نا|كم)")
YEAR_WORDS = dict.fromkeys(word_set("عام عامي أعوام عامين موسم"), False) | dict.fromkeys(
    word_set("سنة سنتي سنوات"), True
)
"""Each with whether it is feminine."""
LABELS = word_set("رقم أرقام إصدار نسخة طراز موديل رمز كود شارع رحلة قرار قانون ويندوز كوفيد بند صفحة ص")
"""The number after one names it, and counts nothing."""
DIALLED = word_set("هاتف هواتف جوال تلفون تليفون موبايل فاكس واتساب اتصل اتصلوا اتصال بريدي حساب سري تحقق")
ORDERED = word_set(
    "قرن مركز مرتبة دقيقة ذكرى دورة جولة مرحلة حلقة طبعة نسخة مادة فقرة فصل باب جزء مجلد صفحة آية طابق دور صف موسم "
    "أسبوع يوم شهر مؤتمر قمة رئيس فرقة لواء كتيبة مرة ساعة شوط درس عيد ميلاد"
)
"""With the article, these are followed by an ordinal even where the digits have none."""
SCORES = word_set("نتيجة فاز فازت يفوز فوز فوزه خسر خسرت خسارة تعادل تعادلت تغلب تغلبت هزم هزيمة تقدم انتهت مباراة")
LENGTHS = word_set("ارتفاع ارتفاعه ارتفاعها طول طوله طولها عمق عمقه عمقها عرض مسافة سباق بعد علو مساحة")
DAY_PARTS = word_set("صباحا مساء ظهرا ليلا فجرا عصرا صباح ظهر فجر ليل عصر")

MONTH_NAMES = "يَنَايِرَ فِبْرَايِرَ مَارِسَ أَبْرِيلَ مَايُو يُونْيُو يُولْيُو أُغُسْطُسَ سِبْتَمْبِرَ أُكْتُوبَرَ نُوفَمْبِرَ دِيسَمْبِرَ".split()
HIJRI_MONTH_NAMES = (
    "مُحَرَّمٍ,صَفَرٍ,رَبِيعٍ الْأَوَّلِ,رَبِيعٍ الْآخِرِ,جُمَادَى الْأُولَى,جُمَادَى الْآخِرَةِ,رَجَبٍ,شَعْبَانَ,رَمَضَانَ,شَوَّالٍ,ذِي الْقَعْدَةِ,ذِي الْحِجَّةِ"
).split(",")
"""In the genitive, as they stand after a day."""
MONTHS = word_set(" ".join(MONTH_NAMES)) | word_set(
    "يونيه يوليه كانون شباط آذار نيسان أيار حزيران تموز آب أيلول تشرين جانفي فيفري أفريل ماي جوان جويلية أوت يوليوز "
    "غشت شتنبر نونبر دجنبر محرم المحرم صفر ربيع جمادى رجب شعبان رمضان شوال ذو ذي"
)


def bare_forms(word: str) -> list[str]:
    """The plain word, and what is left of it without each clitic and the article."""
    forms = [word]
    for prefix in ("[وف]", "ل(?=ل)|[بلك]", "ال|ل(?=..)"):
        shorter = re.sub(f"^(?:{prefix})(?=..)", "", forms[-1])
        forms += [shorter] if shorter != forms[-1] else []
    return forms


def is_among(word: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(bare_forms(word))


def is_function_word(word: str) -> bool:
    return any(each in NOT_COUNTED or WITH_PRONOUN.fullmatch(each) for each in (word, re.sub("^[وف]", "", word)))


def has_article(word: str) -> bool:
    return bool(re.match("[وف]?(?:[بك]?ال|لل)..", word))

"""The words of the synthetic corpus."""

from typing import NamedTuple


class Noun(NamedTuple):
    english: str
    english_plural: str
    gender: str
    german: str
    german_plural: str
    # Weak nouns change outside the nominative singular: der Junge, den Jungen.
    weak: bool = False


class Verb(NamedTuple):
    english: str
    english_third: str
    english_participle: str
    infinitive: str
    third: str
    participle: str
    # A letter for each object: P a person in the dative, p one in the accusative, t a thing, f food.
    objects: str
    # A separable prefix, which the infinitive and the third person are given without.
    prefix: str = ""
    auxiliary: str = "haben"


PEOPLE = [
    Noun("man", "men", "m", "Mann", "Männer"),
    Noun("woman", "women", "f", "Frau", "Frauen"),
    Noun("child", "children", "n", "Kind", "Kinder"),
    Noun("girl", "girls", "n", "Mädchen", "Mädchen"),
    Noun("boy", "boys", "m", "Junge", "Jungen", weak=True),
    Noun("student", "students", "m", "Student", "Studenten", weak=True),
    Noun("neighbour", "neighbours", "m", "Nachbar", "Nachbarn", weak=True),
    Noun("teacher", "teachers", "m", "Lehrer", "Lehrer"),
    Noun("doctor", "doctors", "f", "Ärztin", "Ärztinnen"),
    Noun("friend", "friends", "m", "Freund", "Freunde"),
    Noun("sister", "sisters", "f", "Schwester", "Schwestern"),
    Noun("brother", "brothers", "m", "Bruder", "Brüder"),
    Noun("aunt", "aunts", "f", "Tante", "Tanten"),
    Noun("guest", "guests", "m", "Gast", "Gäste"),
]
THINGS = [
    Noun("book", "books", "n", "Buch", "Bücher"),
    Noun("picture", "pictures", "n", "Bild", "Bilder"),
    Noun("car", "cars", "n", "Auto", "Autos"),
    Noun("bicycle", "bicycles", "n", "Fahrrad", "Fahrräder"),
    Noun("ball", "balls", "m", "Ball", "Bälle"),
    Noun("hat", "hats", "m", "Hut", "Hüte"),
    Noun("chair", "chairs", "m", "Stuhl", "Stühle"),
    Noun("key", "keys", "m", "Schlüssel", "Schlüssel"),
    Noun("dog", "dogs", "m", "Hund", "Hunde"),
    Noun("cat", "cats", "f", "Katze", "Katzen"),
    Noun("flower", "flowers", "f", "Blume", "Blumen"),
    Noun("bag", "bags", "f", "Tasche", "Taschen"),
    Noun("lamp", "lamps", "f", "Lampe", "Lampen"),
]
FOOD = [
    Noun("apple", "apples", "m", "Apfel", "Äpfel"),
    Noun("cake", "cakes", "m", "Kuchen", "Kuchen"),
    Noun("pear", "pears", "f", "Birne", "Birnen"),
    Noun("potato", "potatoes", "f", "Kartoffel", "Kartoffeln"),
    Noun("egg", "eggs", "n", "Ei", "Eier"),
]

PEOPLE_ADJECTIVES = [
    ("old", "alt"),
    ("young", "jung"),
    ("tired", "müd"),
    ("clever", "klug"),
    ("happy", "glücklich"),
    ("sad", "traurig"),
    ("friendly", "freundlich"),
]
THING_ADJECTIVES = [
    ("old", "alt"),
    ("new", "neu"),
    ("big", "groß"),
    ("small", "klein"),
    ("red", "rot"),
    ("black", "schwarz"),
    ("white", "weiß"),
    ("beautiful", "schön"),
]
FOOD_ADJECTIVES = [("big", "groß"), ("small", "klein"), ("fresh", "frisch"), ("warm", "warm")]

VERBS = [
    Verb("sleep", "sleeps", "slept", "schlafen", "schläft", "geschlafen", ""),
    Verb("sing", "sings", "sung", "singen", "singt", "gesungen", ""),
    Verb("laugh", "laughs", "laughed", "lachen", "lacht", "gelacht", ""),
    Verb("work", "works", "worked", "arbeiten", "arbeitet", "gearbeitet", ""),
    Verb("wait", "waits", "waited", "warten", "wartet", "gewartet", ""),
    Verb("stay", "stays", "stayed", "bleiben", "bleibt", "geblieben", "", auxiliary="sein"),
    Verb("arrive", "arrives", "arrived", "kommen", "kommt", "angekommen", "", prefix="an", auxiliary="sein"),
    Verb("see", "sees", "seen", "sehen", "sieht", "gesehen", "p"),
    Verb("visit", "visits", "visited", "besuchen", "besucht", "besucht", "p"),
    Verb("ask", "asks", "asked", "fragen", "fragt", "gefragt", "p"),
    Verb("call", "calls", "called", "rufen", "ruft", "angerufen", "p", prefix="an"),
    Verb("invite", "invites", "invited", "laden", "lädt", "eingeladen", "p", prefix="ein"),
    Verb("help", "helps", "helped", "helfen", "hilft", "geholfen", "P"),
    Verb("thank", "thanks", "thanked", "danken", "dankt", "gedankt", "P"),
    Verb("follow", "follows", "followed", "folgen", "folgt", "gefolgt", "P", auxiliary="sein"),
    Verb("see", "sees", "seen", "sehen", "sieht", "gesehen", "t"),
    Verb("buy", "buys", "bought", "kaufen", "kauft", "gekauft", "t"),
    Verb("find", "finds", "found", "finden", "findet", "gefunden", "t"),
    Verb("paint", "paints", "painted", "malen", "malt", "gemalt", "t"),
    Verb("forget", "forgets", "forgotten", "vergessen", "vergisst", "vergessen", "t"),
    Verb("eat", "eats", "eaten", "essen", "isst", "gegessen", "f"),
    Verb("give", "gives", "given", "geben", "gibt", "gegeben", "Pf"),
    Verb("show", "shows", "shown", "zeigen", "zeigt", "gezeigt", "Pt"),
    Verb("bring", "brings", "brought", "bringen", "bringt", "gebracht", "Pt"),
]

# The first person singular, the third person singular and the plural.
HELPING_VERBS = {
    "haben": (("have", "has", "have"), ("habe", "hat", "haben")),
    "sein": (("have", "has", "have"), ("bin", "ist", "sind")),
    "können": (("can", "can", "can"), ("kann", "kann", "können")),
    "müssen": (("must", "must", "must"), ("muss", "muss", "müssen")),
    "wollen": (("want to", "wants to", "want to"), ("will", "will", "wollen")),
    "werden": (("will", "will", "will"), ("werde", "wird", "werden")),
}
REPORTING_VERBS = [
    (("say", "says", "say"), ("sage", "sagt", "sagen")),
    (("know", "knows", "know"), ("weiß", "weiß", "wissen")),
    (("believe", "believes", "believe"), ("glaube", "glaubt", "glauben")),
]
PRONOUNS = [("I", "ich", 0), ("he", "er", 1), ("she", "sie", 1), ("we", "wir", 2), ("they", "sie", 2)]

PLACES = [
    ("in the garden", "im Garten"),
    ("in the park", "im Park"),
    ("in the kitchen", "in der Küche"),
    ("in the city", "in der Stadt"),
    ("at the station", "am Bahnhof"),
    ("at home", "zu Hause"),
]
TIMES = [("today", "heute"), ("sometimes", "manchmal"), ("now", "jetzt"), ("on Monday", "am Montag")]
CONJUNCTIONS = [("because", "weil"), ("although", "obwohl"), ("if", "wenn"), ("while", "während")]

"""The usual spellings of the columns that say who a row is about."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without case, Latin accents or full-width forms, and with single spaces."""
    if not text.isascii():
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).replace("ı", "i")
    return " ".join(text.casefold().split())


@lru_cache(maxsize=4096)
def squash(text: str) -> str:
    """Only the letters and digits of folded text, so that 'Student ID' is 'student_id'."""
    return re.sub(r"[\W_]+", "", fold(text))


def spellings(text: str) -> tuple[str, ...]:
    """A comma-separated list of headings, squashed, the most telling first."""
    return tuple(squash(word) for word in text.split(","))


NUMBER = spellings(
    """student id, student number, student no, student nr, student num, student id number, sis user id,
    sis id, sid, id number, org defined id, uin, matriculation number, matric no, matric number,
    registration number, registration no, reg no, roll number, roll no, candidate number, candidate no,
    enrolment number, enrollment number, university id, campus id, banner id, emplid, learner id, id student,
    student code, id no, Matrikelnummer, Matrikelnr, Matr Nr, Matrikel, ID-Nummer, Número de ID, matrícula,
    número de estudiante, número de matrícula, Numéro d’identification, numéro étudiant, numéro d'étudiant,
    no étudiant, n étudiant, matricule, Codice identificativo, matricola, Nummer (ID), studentnummer,
    Número de identificação (ID), Número de identificação, ID numarası, öğrenci no, öğrenci numarası,
    Индивидуальный номер, Індивідуальний номер, Αναγνωριστικός αριθμός, numer ID, numer indeksu, IDナンバ,
    IDナンバー, 学籍番号, 学生番号, 学生ID, id 번호, 학번, 学号, 學號"""
)
EMAIL = spellings(
    """email, email address, student email, mail, university email, school email, E-Mail-Adresse,
    Dirección de correo, correo, correo electrónico, dirección de correo electrónico, Adresse de courriel,
    courriel, adresse e-mail, Indirizzo email, E-mailadres, E-postadress, e-post, E-posta adresi, e-posta,
    endereço de email, Адрес электронной почты, Електронна пошта, Διεύθυνση ηλε.ταχυδρομείου, メールアドレス,
    メール, 이메일 주소, 이메일, 电子邮件地址, 邮箱"""
)
LOGIN = spellings(
    """username, login, login id, sis login id, user id, net id, uid, user, Anmeldename, Benutzername,
    nom d'utilisateur, identifiant, nombre de usuario, usuario, gebruikersnaam, användarnamn, логин,
    ユーザ名, ユーザー名, ユーザID, 用户名"""
)
PLAIN_ID = spellings(
    """id, identifier, candidate, learner, participant, pupil, étudiant, étudiante, élève, Schüler,
    Studierende, estudiante, alumno"""
)
NAME = spellings(
    """name, student name, full name, display name, nom complet, nombre completo, vollständiger Name, naam,
    namn, nom prénom, nom et prénom, prénom nom, Name Vorname, Nachname Vorname, Vorname Nachname,
    ФИО, 氏名, 名前, 学生氏名, 姓名, 성명"""
)
GIVEN = spellings(
    """first name, given name, given names, forename, first, Vorname, prénom, nombre, nome, voornaam,
    förnamn, ad, имя, ім'я, όνομα, imię, 名, 이름"""
)
FAMILY = spellings(
    """last name, surname, family name, last, Nachname, Familienname, nom, nom de famille, apellido,
    apellidos, apellido(s), cognome, achternaam, apelido, sobrenome, efternamn, soyadı, фамилия, прізвище,
    επώνυμο, nazwisko, 姓, 성"""
)
SECTION = spellings(
    """section, sections, section name, section names, class section, tutorial group, tutorial, seminar group,
    lab group, lab section, workshop group, discussion section, recitation section, tutor group, group,
    groups, class, Gruppe, Gruppen, Übungsgruppe, groupe, groupes, grupo, grupos, gruppo, gruppi, groep,
    groepen, grupper, группа, группы, グループ, クラス, 班级, 분반"""
)
# Who teaches a student says their section where nothing else does.
TUTOR = spellings(
    "tutor, tutor name, TA, TA name, teaching assistant, GSI, seminar leader, instructor, teacher, Tutorin"
)
STUDENT = ("student", "students")
ROLE = spellings("role, roles, Rolle, rôle, rol, user role, course role")
_KNOWN = {*NUMBER, *EMAIL, *LOGIN, *PLAIN_ID, *NAME, *GIVEN, *FAMILY, *SECTION, *STUDENT}
_KNOWN |= {"week", "item", "score", "passed", "timestamp", "grade", "result"}


def known_headings(row: Sequence[str]) -> int:
    """How many of a row's cells are usual headings."""
    return len({squash(cell) for cell in row if len(cell) < 60} & _KNOWN)

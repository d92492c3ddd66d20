import re

from django.test import Client
from django.urls import reverse

from forewarn.web.courses import student_codes
from forewarn.web.mail import delivery
from forewarn.web.mail.models import Message
from tests.web.lecturer import words


def ask(page, email):
    return Client().post(reverse(page), {"email": email})


def link_in(smtp):
    """The last message's link, of which the outbox holds nothing."""
    path = re.search(r"http://testserver(\S+)", smtp.text())[1]
    assert path.split("/")[-2][-20:] not in str(list(Message.objects.values()))
    return path


def with_address(world, number=0, email="Ann@example.edu"):
    world.term.students.filter(pk=world.students[number].pk).update(email=email)


def test_a_student_signs_in_by_mail_and_keeps_their_code(world, smtp):
    with_address(world)
    phone, browser = world.phone(0), Client()
    known, unknown = ask("mail-link", "ann@EXAMPLE.edu"), ask("mail-link", "nobody@example.edu")
    assert (known.status_code, words(known)) == (unknown.status_code, words(unknown))
    assert smtp.envelopes == ["Ann@example.edu"]
    path = link_in(smtp)
    assert Client().get(path).status_code == 200
    assert "Student 001" in browser.post(path, follow=True).text
    assert Client().post(path).status_code == 410
    assert phone.get(reverse("home")).status_code == 200
    assert world.phone(0).get(reverse("home")).status_code == 200


def test_a_student_needs_no_code(world, smtp):
    world.term.students.create(label="new@example.edu", name="Newcomer")
    ask("mail-link", "new@example.edu")
    assert "Newcomer" in Client().post(link_in(smtp), follow=True).text


def test_an_inbox_cannot_be_flooded_nor_a_link_ended_by_asking_again(world, smtp, wait):
    with_address(world)
    ask("mail-link", "ann@example.edu")
    first = link_in(smtp)
    ask("mail-link", "ann@example.edu")
    assert len(smtp.received) == 1
    for _ in range(6):
        wait(minutes=30)
        assert ask("mail-link", "ann@example.edu").status_code == 200
    assert len(smtp.received) == 3
    assert Client().post(first).status_code == 302
    wait(days=8)
    delivery.every_minute()
    assert not Message.objects.exists()


def test_a_link_ends_with_a_new_code_or_address(world, smtp, wait):
    with_address(world)
    for change in (lambda: student_codes.issue_codes(world.students[:1]), lambda: with_address(world, 0, "")):
        ask("mail-link", "ann@example.edu")
        change()
        assert Client().post(link_in(smtp)).status_code == 410
        wait(minutes=2)


def test_no_link_goes_to_a_shared_or_corrected_address_or_from_a_simulated_term(world, smtp, wait):
    with_address(world, 0, "none@example.edu")
    with_address(world, 1, "none@example.edu")
    ask("mail-link", "none@example.edu")
    with_address(world, 2)
    smtp.after_data = {"Ann@example.edu": "451 Later"}
    ask("mail-link", "ann@example.edu")
    smtp.after_data = {}
    with_address(world, 2, "right@example.edu")
    wait(minutes=2)
    delivery.every_minute()
    world.course.terms.update(simulated=True)
    ask("mail-link", "right@example.edu")
    assert not smtp.received


def test_staff_reset_their_own_password(world, smtp):
    known, unknown = ask("forgotten", "Tutor-A@example.edu"), ask("forgotten", "nobody@example.edu")
    assert words(known) == words(unknown)
    world.other_tutor.user.set_unusable_password()
    world.other_tutor.user.save()
    ask("forgotten", "tutor-b@example.edu")
    assert smtp.envelopes == ["tutor-a@example.edu"]
    browser, password = Client(), "another long password"
    browser.post(browser.get(link_in(smtp)).url, {"new_password1": password, "new_password2": password})
    assert Client().login(username="tutor-a@example.edu", password=password)


def test_an_invitation_is_mailed_and_works_once(world, smtp):
    page = world.staff.post(
        reverse("staff", args=[world.course.pk]), {"note": "Centre", "role": "support"}
    ).url
    assert "centre@example.edu: Sent" in words(
        world.staff.post(page, {"email": "centre@example.edu"}, follow=True)
    )
    assert smtp.received[0]["Reply-To"] == "instructor@example.edu"
    path, password = link_in(smtp), "a long enough password"
    assert (
        Client().get(reverse("welcome", args=[world.course.invitations.get().token_hash])).status_code == 404
    )
    account = {
        "first_name": "Centre",
        "username": "c@example.edu",
        "password1": password,
        "password2": password,
    }
    assert "Students referred to you" in Client().post(path, account, follow=True).text
    assert not world.course.staff.get(role="support").user.is_staff
    assert Client().get(path).status_code == 404


def test_with_no_mail_server_nothing_is_offered(world):
    with_address(world)
    assert "by email" not in Client().get("/").text
    assert "sends no email" in ask("mail-link", "ann@example.edu").text
    assert "Whoever runs this server" in ask("forgotten", "tutor-a@example.edu").text
    assert not Message.objects.exists()


def test_a_link_comes_in_the_courses_language_and_its_pages_in_the_browsers(world, smtp):
    with_address(world)
    world.course.language = "ja"
    world.course.save()
    browser = Client(HTTP_ACCEPT_LANGUAGE="ja")
    refused = browser.post(reverse("mail-link"), {"email": "ann"}).text
    assert "有効なメールアドレスを入力してください" in refused and ">Email<" not in refused
    ask("mail-link", "ann@example.edu")
    assert "「Calculus」（Spring）のログイン用リンク" in smtp.text()
    assert "ログインしたままにする" in browser.get(link_in(smtp)).text
    assert ">Email<" in browser.get(reverse("sign-in")).text

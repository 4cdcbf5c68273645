from workbench.session.selection import Selection


def test_it_follows_its_document():
    selection = Selection()
    selection.hold("abc")
    assert (selection.document("cab"), selection.row("cab")) == ("a", 1)


def test_nothing_is_selected_after_the_last_row_until_the_user_moves():
    selection = Selection()
    selection.advance("ab")
    selection.advance("ab")
    assert selection.document("ab") is None
    selection.move("ab", -1)
    assert selection.document("ab") == "b"


def test_a_document_that_leaves_the_list_is_not_replaced_unasked():
    selection = Selection()
    selection.go("abcd", 2)
    assert (selection.document("abde"), selection.row("abde")) == (None, 2)
    selection.move("abde", 1)
    assert selection.document("abde") == "d"


def test_only_a_document_that_the_user_moved_to_is_followed_out_of_the_top():
    before, after = "abcdefghijkl", "bcdefghijkla"
    selection = Selection()
    selection.hold(before)
    selection.hold(after)
    assert (selection.document(after), selection.row(after)) == (None, 0)
    selection.go(before, 0)
    assert (selection.document(after), selection.row(after)) == ("a", 11)

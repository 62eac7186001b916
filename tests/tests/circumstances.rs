//! Bugs that the recorded run cannot show, and the same steps do under other circumstances.

use serde_json::json;
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::{check, check_in};

const BUNDLE: &str = "public/bundle.js";
const BUTTON: &str = "<button id=go>Go</button>";

#[test]
fn a_date_stays_local_and_a_format_keeps_its_locale() {
    let original =
        "function parse(text) { var parts = text.split('-'); return new Date(parts[0], parts[1] - 1, parts[2]); }
        go.onclick = function show() { out.innerHTML = parse('2024-03-05').getDate() + ' ' + (1.5).toFixed(1); };";
    let rewrite = "const parse = (text) => new Date(`${text}T00:00`);
        go.onclick = function show() { out.innerHTML = parse('2024-03-05').getDate() + ' ' + (1.5).toLocaleString('en'); };";
    let bugs = [["T00:00", "", "in the time zone Pacific/Pago_Pago"], ["'en'", "", "1,5"]];
    check(BUTTON, json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_place_stays_one_in_the_page_and_the_change_needs_an_accept() {
    let app = "function top_(event) { return event.clientY + scrollY; }
        go.onclick = function show(event) { out.innerHTML = top_(event); };";
    let states =
        json!([{ "id": "a", "steps": [{ "click": "#go" }] }, { "id": "b", "after": "a", "steps": [{ "wait": 1 }] }]);
    let workspace = Workspace::app(&format!("{BUTTON}<p id=out></p>"), app).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, " + scrollY", "");
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("CHANGE top_").says("on a page that is scrolled");
    workspace.run(&["pin"]).exits(2);
    workspace.run(&["accept", "--function=top_", "--reason=In the window"]).exits(0);
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_text_stays_text_and_an_error_is_still_told() {
    let original = "function fail() { out.innerHTML = 'Could not load'; }
        go.onclick = function find() {
          var request = new XMLHttpRequest();
          request.open('GET', 'found.json?q=' + encodeURIComponent(query.value));
          request.onload = function () {
            if (this.status !== 200) return fail();
            var found = JSON.parse(this.responseText);
            out.innerHTML = found.note;
            out.appendChild(document.createTextNode(found.title));
          };
          request.onerror = fail;
          request.send();
        };";
    let rewrite = "function fail() { out.innerHTML = 'Could not load'; }
        function show({ note, title }) { out.textContent = note; out.append(title); }
        go.onclick = function find() {
          const read = (response) => (response.ok ? response.json() : Promise.reject());
          fetch(`found.json?q=${encodeURIComponent(query.value)}`).then(read).then(show, fail);
        };";
    let states = json!([{ "id": "a", "steps": [{ "fill": "#query", "text": "milk" }, { "click": "#go" }] }]);
    let workspace = Workspace::app(&format!("{BUTTON}<input id=query><p id=out></p>"), original).states(states);
    workspace.write("public/found.json", r#"{"note": "One hit: ", "title": "Milk"}"#);
    let bugs = [
        ["encodeURIComponent", "", "what is typed into #query"],
        ["out.append(title)", "out.innerHTML += title", "the field title of an answer"],
        [
            "out.append(title)",
            "out.append(title); out.innerHTML += `<b title=\"${title.replace(/</g, '')}\"></b>`",
            "field title",
        ],
        ["response.ok ?", "response ?", "when GET /found.json gets the status 500"],
    ];
    check_in(&workspace, rewrite, &bugs);
}

#[test]
fn accepting_another_change_does_not_bury_one() {
    let app = "function address() { return 'index.html?q=' + encodeURIComponent(query.value); }
        go.onclick = function send() {
          fetch('index.html', { method: 'POST', body: JSON.stringify(query.value) });
          fetch(address());
        };
        undo.onclick = function clear() { out.textContent = 'Cleared'; };";
    let steps = json!([{ "fill": "#query", "text": "milk" }, { "click": "#go" }, { "click": "#undo" }]);
    let body = format!("{BUTTON}<button id=undo>Undo</button><input id=query><p id=out></p>");
    let workspace = Workspace::app(&body, app).states(json!([{ "id": "a", "steps": steps }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "encodeURIComponent", "");
    workspace.edit(BUNDLE, "Cleared", "Gone");
    workspace.run(&["accept", "--function=undo.onclick", "--reason=Shorter"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("CHANGE address").says("it is not encoded in a request");
}

//! What a user can do with fields, icons and lists, and no page shows. A rewrite is `same`, and with a bug `changed`.

use serde_json::json;
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::check;

const BUNDLE: &str = "public/bundle.js";

#[test]
fn a_drawing_is_built_in_its_namespace() {
    let original = r##"go.onclick = function draw() {
          out.innerHTML = '<svg aria-hidden="true"><use xlink:href="#dot"/></svg>';
        };"##;
    let rewrite = "const shape = (name) => document.createElementNS('http://www.w3.org/2000/svg', name);
        go.onclick = function draw() {
          const [icon, use] = [shape('svg'), shape('use')];
          icon.ariaHidden = true;
          use.setAttribute('href', '#dot');
          out.appendChild(icon).append(use);
        };";
    let bugs = [
        ["shape('svg')", "document.createElement('svg')", "namespace="],
        ["shape('use')", "document.createElement('use')", "namespace="],
        ["'href'", "'xlink:href'", "in no namespace"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn the_browser_opens_the_same_choosers_and_messages() {
    let original = "pick.onclick = function () { file.click(); };
        date.onclick = function () { day.focus(); day.showPicker(); };
        save.onclick = function () { if (!form.checkValidity()) form.reportValidity(); };
        quiet.oninvalid = function (event) { event.preventDefault(); };
        ask.onclick = function () { out.textContent = quiet.reportValidity(); };";
    let rewrite = "pick.addEventListener('click', () => file.showPicker());
        date.addEventListener('click', () => { day.focus(); day.showPicker(); });
        save.addEventListener('click', () => { mail.reportValidity(); mail.focus(); });
        ask.addEventListener('click', () => out.replaceChildren(quiet.checkValidity()));";
    let bugs = [
        ["file.showPicker()", "file.dispatchEvent(new Event('click'))", "a file chooser"],
        ["file.showPicker()", "Object.assign(document.createElement('input'), { type: 'file' }).click()", "of .csv"],
        [
            "file.showPicker()",
            "Object.assign(file.cloneNode(), { accept: '.txt' }).dispatchEvent(new MouseEvent('click'))",
            "of .txt",
        ],
        [" day.showPicker();", "", "a picker"],
        ["mail.reportValidity", "mail.checkValidity", "a field that is not valid"],
    ];
    let body = "<input id=file type=file accept=.csv hidden><input id=day type=date><input id=quiet required>
        <form id=form><input id=mail required><input required></form>
        <button id=pick>A</button><button id=save>B</button><button id=ask>C</button><button id=date>D</button>";
    let steps = json!([{ "click": "#pick" }, { "click": "#ask" }, { "click": "#save" }, { "click": "#date" }]);
    check(body, steps, [original, rewrite], &bugs);
}

#[test]
fn a_listener_on_the_page_does_not_stand_for_those_that_items_have_lost() {
    let original = "document.onclick = function (event) { document.title = event.target.id; };
        go.onclick = function add() {
          var item = out.appendChild(document.createElement('b'));
          item.innerHTML = 'item';
          item.onclick = function () { this.className = 'done'; };
        };";
    let rewrite = "document.addEventListener('click', ({ target }) => { document.title = target.id; });
        go.addEventListener('click', () => {
          out.insertAdjacentHTML('beforeend', '<b>item</b>');
          out.lastChild.addEventListener('click', ({ target }) => target.classList.add('done'));
        });";
    let bugs =
        [["out.insertAdjacentHTML('beforeend', '<b>item</b>')", "out.innerHTML += '<b>item</b>'", "nothing listens"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }, { "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn input_is_still_heard_and_undone_and_a_page_keeps_its_title() {
    let original = "query.oninput = function () { out.innerHTML = this.value; };
        go.onclick = function () {
          history.pushState(null, '', '#two');
          document.title = 'Two';
          note.focus();
          document.execCommand('insertText', false, 'Ada');
        };";
    let rewrite = "query.addEventListener('input', ({ target }) => { out.textContent = target.value; });
        go.addEventListener('click', () => {
          history.pushState(null, '', '#two'); document.title = 'Two';
          note.focus();
          document.execCommand('insertText', false, 'Ada');
        });";
    let bugs = [
        ["'input'", "'keyup'", "a paste with the mouse"],
        ["'click'", "'mouseup'", "the keyboard"],
        [
            "history.pushState(null, '', '#two');",
            "document.title = 'Two'; history.pushState(null, '', '#two');",
            "before pushState",
        ],
        ["document.execCommand('insertText', false, 'Ada')", "note.value += 'Ada'", "the user can undo it"],
    ];
    let steps = json!([{ "fill": "#query", "text": "a" }, { "click": "#go" }]);
    check("<input id=query><input id=note><button id=go>Go</button>", steps, [original, rewrite], &bugs);
}

#[test]
fn a_handler_may_move_to_a_newer_event_if_any_state_fires_it() {
    let original = "query.onkeypress = function add(event) { if (event.keyCode === 13) out.append('added'); };
        other.onmousedown = function grab() { out.append('held'); };";
    let states = json!([{ "id": "boot" }, { "id": "use", "steps": [{ "focus": "#query" }, { "press": "Enter" }] }]);
    let workspace = Workspace::app("<input id=query><input id=other><p id=out></p>", original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "onkeypress", "onkeydown");
    workspace.edit(BUNDLE, "keyCode === 13", "key === 'Enter'");
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "onmousedown", "onpointerdown");
    workspace.run(&["verify"]).exits(1).says("the handler for mousedown");
}

#[test]
fn an_upload_keeps_its_fields_and_its_file() {
    let original = "function post(body) { var request = new XMLHttpRequest(); request.open('POST', 'index.html'); request.send(body); }
        file.onchange = function () {
          var form = new FormData();
          form.append('title', 'Notes');
          form.append('doc', this.files[0]);
          form.append('scan', this.files[1], 7);
          post(form);
          post(this.files[0]);
        };";
    let rewrite = "const post = (body) => fetch('index.html', { method: 'POST', body });
        file.addEventListener('change', () => {
          const form = new FormData();
          Object.entries({ title: 'Notes', doc: file.files[0] }).forEach((field) => form.set(...field));
          form.set('scan', file.files[1], '7');
          post(form);
          post(file.files[0]);
        });";
    let bugs = [
        ["title:", "name:", "a request"],
        ["post(file.files[0])", "post(file.files[1])", "a request"],
        ["[1], '7'", "[0], '7'", "a request"],
    ];
    let steps = json!([{ "upload": "#file", "files": ["public/index.html", ".lab/state-dag.json"] }]);
    check("<input id=file type=file multiple>", steps, [original, rewrite], &bugs);
}

#[test]
fn a_drag_carries_the_same_and_its_drop_is_still_cancelled() {
    let original = "card.ondragstart = function (event) { event.dataTransfer.setData('Text', 'Card 7'); };
        zone.ondragover = function () { return false; };
        zone.ondrop = function () { out.innerHTML = 'dropped'; return false; };";
    let rewrite =
        "card.addEventListener('dragstart', ({ dataTransfer }) => dataTransfer.setData('text/plain', 'Card 7'));
        zone.addEventListener('dragover', (event) => event.preventDefault());
        zone.addEventListener('drop', (drop) => { out.append('dropped'); drop.preventDefault(); });";
    let bugs =
        [["'Card 7'", "card", "dragged: Card 7"], ["drop.preventDefault()", "return false", "left to the browser"]];
    let body = "<p id=card draggable=true>Card</p><p id=zone>Zone</p>";
    check(body, json!([{ "drag": "#card", "by": [0, 34] }]), [original, rewrite], &bugs);
}

#[test]
fn speech_and_scripts_keep_their_order_and_a_tip_its_focus() {
    let original = "function tip() { out.innerHTML = 'tip'; }
        go.onmouseover = go.onfocus = tip;
        go.onclick = function () {
          speechSynthesis.cancel();
          speechSynthesis.speak(new SpeechSynthesisUtterance('Hello'));
          speechSynthesis.speak(new SpeechSynthesisUtterance('Bye'));
          navigator.geolocation.getCurrentPosition(tip, null, { maximumAge: 1, timeout: 50 });
          for (var i = 0; i < 2; i++) {
            var script = document.createElement('script');
            script.async = false;
            script.crossOrigin = 'anonymous';
            script.src = 'data:,' + i;
            document.head.appendChild(script);
          }
        };";
    let rewrite = "const tip = () => { out.textContent = 'tip'; };
        for (const type of ['mouseenter', 'focus']) go.addEventListener(type, tip);
        const say = (text) => speechSynthesis.speak(new SpeechSynthesisUtterance(text));
        go.addEventListener('click', () => {
          speechSynthesis.cancel(); say('Hello'); say('Bye');
          navigator.geolocation.getCurrentPosition(tip, null, { timeout: 50, maximumAge: 1 });
          for (const src of ['data:,0', 'data:,1'])
            document.head.append(Object.assign(document.createElement('script'), { async: false, crossOrigin: 'anonymous', src }));
        });";
    let bugs = [
        ["speechSynthesis.cancel(); say('Hello');", "say('Hello'); speechSynthesis.cancel();", "the order of effects"],
        ["say('Hello'); say('Bye');", "say('Bye'); say('Hello');", "the order of effects"],
        ["async: false, ", "", "they race"],
        ["crossOrigin: 'anonymous', ", "", "the crossorigin"],
        [", 'focus'", "", "nothing listens there"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_listener_that_the_top_level_adds_is_not_put_down_to_a_helper() {
    let original = "function $(id) { return document.getElementById(id); }
        $('go').onclick = function () { out.innerHTML = 'gone'; };";
    let rewrite = "const $ = (id) => document.querySelector(`#${id}`);
        $('go').addEventListener('click', () => out.append('gone'));";
    let bugs = [["'click'", "'mousedown'", "CHANGE the top level"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_list_hears_its_new_items_and_a_form_may_take_over_from_its_button() {
    let original =
        "function row() { var item = document.createElement('li'); item.innerHTML = 'item'; list.appendChild(item); }
        row();
        list.onclick = function drop(event) { list.removeChild(event.target); };
        go.onclick = function (event) { event.preventDefault(); row(); };
        query.onkeyup = query.onpaste = function (event) { out.innerHTML = this.value; };";
    let rewrite = "const drop = ({ target }) => target.remove();
        const row = () => list.appendChild(Object.assign(document.createElement('li'), { textContent: 'item' }));
        row().addEventListener('click', drop);
        form.addEventListener('submit', (event) => { event.preventDefault(); row().addEventListener('click', drop) });
        query.addEventListener('input', (event) => { out.textContent = query.value; });";
    let bugs = [
        ["row().addEventListener('click', drop) }", "row() }", "an item has come"],
        ["{ out.textContent", "{ if (event.key !== 'Escape') out.textContent", "the key that it asks for"],
    ];
    let body = "<ul id=list></ul><form id=form><button id=go>Go</button></form><input id=query>";
    let steps = json!([{ "click": "#go" }, { "click": "li" }, { "fill": "#query", "text": "a" }]);
    check(body, steps, [original, rewrite], &bugs);
}

#[test]
fn a_beacon_refuses_a_file_on_disk_while_recording_too() {
    let app = "file.onchange = function send() {
          var own = new FormData(), renamed = new FormData();
          own.append('doc', this.files[0]);
          renamed.append('doc', this.files[0], 'other');
          document.title = [this.files[0], own, renamed].map((body) => navigator.sendBeacon('index.html', body));
        };";
    let steps = json!([{ "upload": "#file", "files": ["public/index.html"] }]);
    let states = json!([{ "id": "a", "steps": steps, "snapshot": "document.title" }]);
    let workspace = Workspace::app("<input id=file type=file>", app).states(states);
    let report = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(report["capture"]["snapshots"]["a"], "false,true,true");
}

#[test]
fn the_listener_of_another_field_does_not_stand_for_a_lost_one() {
    let original = "function show() { out.innerHTML = query.value; }
        query.onkeyup = query.onpaste = show;
        other.oninput = function () { out.innerHTML = 'other'; };";
    let rewrite = "const show = () => { out.textContent = query.value; };
        for (const type of ['keyup', 'paste']) query.addEventListener(type, show);
        other.addEventListener('input', () => { out.textContent = 'other'; });";
    let steps = json!([{ "fill": "#query", "text": "a" }]);
    check(
        "<input id=query><input id=other>",
        steps,
        [original, rewrite],
        &[[", 'paste'", "", "the handler for paste"]],
    );
}

#[test]
fn a_live_region_must_be_there_before_its_text() {
    let original = "go.onclick = function () { note.innerHTML = 'Saved'; };";
    let rewrite = "go.addEventListener('click', () => note.replaceChildren('Saved'));";
    let bugs =
        [["note.replaceChildren('Saved')", "note.outerHTML = '<p id=note role=status>Saved</p>'", "unannounced"]];
    check(
        "<button id=go>Go</button><p id=note role=status></p><output>Saved</output>",
        json!([{ "click": "#go" }]),
        [original, rewrite],
        &bugs,
    );
}

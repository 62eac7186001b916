//! Which [`Topic`]s an edit concerns.
//!
//! This goes by the text alone, and only says which further runs are worth their time.

mod code;
mod operands;
mod patterns;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::bytes::Regex;
use tracepin_format::seal::Topic;

use self::code::codes_of;
use self::operands::Mentions;
use self::patterns::{Kind, pattern, uses};

/// Rewrites gain such uses all the time, and mean no harm by it.
const ONLY_IF_LOST: [Topic; 5] = [Topic::Numbers, Topic::Defaults, Topic::Gaps, Topic::Storage, Topic::Guards];
/// How far a use may reach into the unedited text on either side of an edit.
const REACH: usize = 2000;

static STORAGE: LazyLock<Regex> = LazyLock::new(|| pattern("(?:local|session)Storage"));

/// For each kind of use, how many more today's version of some texts has. Code that only moves changes none.
pub struct Uses(BTreeMap<Kind, i32>);

impl Uses {
    /// For whole scripts and pages, whose layout and comments then do not count.
    pub fn between_files(recorded: &[impl AsRef<[u8]> + Sync], today: &[impl AsRef<[u8]> + Sync]) -> Self {
        let (recorded, today) = rayon::join(|| codes_of(recorded), || codes_of(today));
        Self::between(&recorded, &today)
    }

    pub fn between(recorded: &[impl AsRef<[u8]>], today: &[impl AsRef<[u8]>]) -> Self {
        let mut recorded = Vec::from_iter(recorded.iter().map(AsRef::as_ref));
        let mut today = Vec::from_iter(today.iter().map(AsRef::as_ref));
        let has_storage = recorded.iter().any(|text| STORAGE.is_match(text));
        recorded.iter_mut().zip(&mut today).for_each(|(old, new)| cut_to_edit(old, new));
        let (mut surplus, mut mentions) = (BTreeMap::<_, i32>::new(), Mentions::default());
        for (texts, sign) in [(recorded, -1), (today, 1)] {
            for text in texts {
                let uses = Vec::from_iter(uses(text));
                mentions.add(text, &uses, sign);
                uses.into_iter().for_each(|(kind, _)| *surplus.entry(kind).or_default() += sign);
            }
        }
        surplus.extend(mentions.lost_uses().map(|kind| (kind, -1)));
        surplus.retain(|(topic, _), count| *count < 0 || *count > 0 && !ONLY_IF_LOST.contains(topic));
        surplus.retain(|(topic, _), _| *topic != Topic::Storage || has_storage);
        Self(surplus)
    }

    /// Leaves out what was gained, unless one of these texts has it.
    pub fn lost_or_in<'a>(mut self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let kinds = BTreeSet::from_iter(texts.into_iter().flat_map(|text| uses(text.as_bytes())).map(|(kind, _)| kind));
        self.0.retain(|kind, count| *count < 0 || kinds.contains(kind));
        self
    }

    pub fn without(mut self, left_out: Topic) -> Self {
        self.0.retain(|(topic, _), _| *topic != left_out);
        self
    }

    pub fn topics(&self) -> BTreeSet<Topic> {
        self.0.keys().map(|(topic, _)| *topic).collect()
    }

    /// The keys that are tested for a value less often.
    pub fn untested_keys(&self) -> BTreeSet<String> {
        let keys = self.0.keys().filter(|(topic, _)| *topic == Topic::Gaps);
        keys.map(|(_, key)| String::from_utf8_lossy(key).into()).collect()
    }
}

/// A start and an end that both texts share have the same uses, and in a large script that is nearly all.
fn cut_to_edit(old: &mut &[u8], new: &mut &[u8]) {
    let start = old.iter().zip(*new).take_while(|(a, b)| a == b).count().saturating_sub(REACH);
    (*old, *new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count().saturating_sub(REACH);
    (*old, *new) = (&old[..old.len() - end], &new[..new.len() - end]);
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "let d, e, n, t, f, year, month;
        d = new Date(year, f(month), 1); d.getDate(); n.toLocaleString('en-US'); esc(e.pageY) + e.tag;
        try { localStorage.setItem(parseInt(t.trim()), t.replace(/-/gi, '')) } catch {} if (e.note) f(t || 1)";

    fn topics(recorded: &str, today: &str) -> Vec<Topic> {
        Vec::from_iter(Uses::between(&[recorded], &[today]).topics())
    }

    #[test]
    fn a_split_a_rename_and_the_clock_are_about_nothing() {
        let moved = [
            "b.toLocaleString(\"en-US\"); new Date(); try{localStorage.setItem(parseInt(b.trim()),/-/ig)}catch{}",
            "const a=new Date(y,g(m),1);a.getDate();esc(v.pageY);if(v.note)g(b||1)",
        ];
        assert_eq!(Uses::between(&[CODE], &moved).topics(), BTreeSet::new());
    }

    #[test]
    fn another_name_or_other_arguments_are_about_one_topic() {
        let edits = [
            ("getDate", "getUTCDate", Topic::Region),
            ("year, f(month), 1", "text", Topic::Region),
            ("'en-US'", "undefined", Topic::Region),
            ("esc(", "(", Topic::Escaping),
            ("esc(e.pageY) + e.tag", "e.pageY + esc(e.tag)", Topic::Escaping),
            (".trim()", "", Topic::Spacing),
            ("/gi", "/i", Topic::Spacing),
            ("/gi", "/g", Topic::Casing),
            ("parseInt", "Number", Topic::Numbers),
            ("||", "??", Topic::Defaults),
            ("if (e.note)", "let { note } = e; if (note)", Topic::Gaps),
            ("try", "", Topic::Storage),
        ];
        let far = "rest();\n".repeat(REACH);
        for (from, to, topic) in edits {
            let edited = CODE.replace(from, to);
            assert_eq!(topics(CODE, &edited), [topic], "{from}");
            assert_eq!(topics(&format!("{far}{CODE}{far}"), &format!("{far}{edited}{far}")), [topic], "{from}");
            assert_eq!(Uses::between(&[CODE], &[&edited]).lost_or_in([]).topics(), [topic].into(), "{from}");
            assert_eq!(Uses::between(&[CODE], &[&edited, CODE]).lost_or_in([]).topics(), BTreeSet::new(), "{from}");
        }
    }

    #[test]
    fn a_place_is_about_its_own_direction() {
        for (from, to, topic) in [("e.pageY", "e.clientY", Topic::Scrolling), ("e.pageX", "e.clientX", Topic::Panning)]
        {
            assert_eq!(topics(from, to), [topic], "{from}");
            assert_eq!(Uses::between(&[from], &[to]).lost_or_in([]).topics(), [topic].into(), "{from}");
            assert_eq!(Uses::between(&[from], &[from, to]).lost_or_in([]).topics(), BTreeSet::new(), "{from}");
        }
    }

    #[test]
    fn a_guard_goes_by_its_operator_and_its_numbers() {
        let code = "let page, at, list; if (page < 5) go(Math.min(page + 1, 9), at >= list.length - 1)";
        assert_eq!(topics(code, "if(a<5){b(Math.min(a+1,9),c>=d.length-1)}"), []);
        assert_eq!(topics("if (a) { if (b) go() }", "a && b ? go() : 0"), []);
        assert_eq!(topics("if (a && b) go()", "if (a) go()"), [Topic::Guards]);
        assert_eq!(topics("let busy; if (busy) { return; } go()", "let b;if(b)return;go()"), []);
        assert_eq!(topics("if (busy) return; go()", "if (ready) go()"), [Topic::Guards]);
        for (from, to) in [("if", ""), ("<", "<="), ("5", "6"), ("9", "8"), ("min", "max"), (" - 1", "")] {
            assert_eq!(topics(code, &code.replace(from, to)), [Topic::Guards], "{from}");
        }
    }

    #[test]
    fn what_one_value_gains_does_not_make_up_for_what_another_loses() {
        let edits = [
            ("f(a.value.trim(), b.value)", "f(a.value, b.value.trim())", Topic::Spacing),
            ("f(a.val().toLowerCase(), b.val())", "f(a.val(), b.val().toLowerCase())", Topic::Casing),
            ("f(parseInt(form.age), form.size)", "f(form.age, parseInt(form.size))", Topic::Numbers),
            ("f(esc(name), body)", "f(name, esc(body))", Topic::Escaping),
            ("a.textContent = x; b.innerHTML = y", "a.innerHTML = x; b.textContent = y", Topic::Insertion),
            ("f(count || 1, size)", "f(count, size || 1)", Topic::Defaults),
            ("if (!busy) send(); show()", "send(); if (box) show()", Topic::Guards),
            ("if (isOpen(a) && b) go()", "if (b) go(); c ? 1 : 2", Topic::Guards),
            ("if (busy) return; go()", "if (!box) return; go()", Topic::Guards),
            ("this.busy = false; go()", "this.shown = false; go()", Topic::Guards),
        ];
        for (from, to, topic) in edits {
            assert_eq!(Uses::between(&[from], &[to]).lost_or_in([]).topics(), [topic].into(), "{from}");
        }
    }

    #[test]
    fn an_operand_may_be_renamed_or_laid_out_anew_and_a_condition_named() {
        let code = "function f(item) { if (item && !item.done) g(parseInt(item.text.trim()) || 1) } h(item)";
        let edits = [
            "function f(todo) { if (todo && !todo.done) g(parseInt(todo.text.trim()) || 1) } h(item)",
            "function f(item){item&&!item.done&&g(parseInt(\n  item\n    .text\n    .trim())||1)}h(item)",
        ];
        for edited in edits {
            assert_eq!(topics(code, edited), [], "{edited}");
        }
        assert_eq!(topics("if (a.isOpen()) go()", "const open = a.isOpen(); if (open) go()"), []);
        assert_eq!(topics("if (a !== undefined) go()", "if (a !== void 0) go()"), []);
    }

    #[test]
    fn comments_and_layout_do_not_count() {
        let code =
            "function f(a) {\n if (a.busy) return;\n // Or, if (a < 1), fetch() it.\n go(a.b < 0.5 ? 'x' : 'y') }";
        for frame in ["CODE", "<!doctype html><p>Hello</p><script>CODE</script>"] {
            let topics = |today: &str| {
                Uses::between_files(&[frame.replace("CODE", code)], &[frame.replace("CODE", today)]).topics()
            };
            assert_eq!(topics(r#"function f(a){if(a.busy)return;go(a.b<.5?"x":"y")}"#), BTreeSet::new());
            assert_eq!(topics(&code.replacen("if", "// if", 1)), [Topic::Gaps, Topic::Guards].into());
        }
    }

    #[test]
    fn a_size_and_a_question_go_by_what_becomes_of_them() {
        assert_eq!(topics("if (confirm('Sure?')) go()", "text = 'Sure?'; if(confirm(text)) {\n go() }"), []);
        assert_eq!(topics("if (confirm('Sure?')) go()", "confirm('Sure?'); if (a) go()"), [Topic::Questions]);
        assert_eq!(topics("move(box.offsetWidth)", "this.width = box.offsetWidth"), [Topic::Sizes]);
    }

    #[test]
    fn a_new_guard_is_about_nothing_and_a_lost_one_names_its_key() {
        assert_eq!(topics("f(item.note)", "try { f(JSON.parse(item.note || localStorage.a)) } catch {}"), []);
        assert_eq!(
            Uses::between(&["f(item.note || '')"], &["f(item.note ?? '')"]).untested_keys(),
            ["note".into()].into()
        );
    }
}

//! Real mouse and keyboard input, one event at a time.

use anyhow::{Context, Result};
use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams,
    MouseButton,
};
use chromiumoxide::keys::{KeyDefinition, USKEYBOARD_LAYOUT};
use futures::future::LocalBoxFuture;
use futures::{FutureExt, TryFutureExt};

use tracepin_format::states::{Button, Modifier};

use super::connection::Client;
use super::error::CallError;

/// Each modifier with its bit in the protocol.
const MODIFIERS: [(&str, u8); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", 8)];
const SHIFT: u8 = 8;

static KEYS: [KeyDefinition; USKEYBOARD_LAYOUT.len()] = USKEYBOARD_LAYOUT;

/// In CSS pixels from the corner of the viewport.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub enum Input {
    Move {
        to: Point,
        is_down: bool,
    },
    /// `count` is 2 for the second click of a double click.
    Press {
        at: Point,
        count: u8,
        with: Held,
    },
    Release {
        at: Point,
        count: u8,
        with: Held,
    },
    Key(Key),
    /// A character that the US keyboard lacks arrives as if from an input method.
    Text(String),
}

/// The button of a click, and the bits of its modifiers.
#[derive(Clone, Copy, Default)]
pub struct Held {
    button: Button,
    modifiers: u8,
}

pub struct Key {
    definition: &'static KeyDefinition,
    modifiers: u8,
    is_down: bool,
}

pub fn click(at: Point, clicks: u8) -> Vec<Input> {
    let with = Held::default();
    let presses = (1..=clicks).flat_map(|count| [Input::Press { at, count, with }, Input::Release { at, count, with }]);
    [Input::Move { to: at, is_down: false }].into_iter().chain(presses).collect()
}

/// One click in two halves: until the button is down, and from there.
pub fn press_and_release(at: Point, button: Button, keys: &[Modifier]) -> Result<[Vec<Input>; 2]> {
    let chord: String = keys.iter().map(|key| format!("{key:?}+")).collect();
    let Modifiers { mut down, up, bits, .. } = Modifiers::before(&chord)?;
    let with = Held { button, modifiers: bits };
    down.extend([Input::Move { to: at, is_down: false }, Input::Press { at, count: 1, with }]);
    Ok([down, [Input::Release { at, count: 1, with }].into_iter().chain(up).collect()])
}

pub fn typing(text: &str) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for character in text.chars() {
        inputs.extend(stroke(&character.to_string(), 0)?);
    }
    Ok(inputs)
}

/// The last character gets its key, for an app that listens to keys. So does each from the first line break or tab on.
pub fn pasting(text: &str) -> Result<Vec<Input>> {
    let last = text.char_indices().last().map_or(0, |(index, _)| index);
    let (pasted, typed) = text.split_at(text.find(char::is_control).unwrap_or(last));
    Ok((!pasted.is_empty()).then(|| Input::Text(pasted.into())).into_iter().chain(typing(typed)?).collect())
}

/// A key, with any modifiers before it: `Control+Shift+z`.
pub fn chord(text: &str) -> Result<Vec<Input>> {
    let Modifiers { down, up, bits, rest } = Modifiers::before(text)?;
    Ok(down.into_iter().chain(stroke(rest, bits)?).chain(up).collect())
}

/// Those that a chord begins with.
struct Modifiers<'a> {
    down: Vec<Input>,
    up: Vec<Input>,
    bits: u8,
    rest: &'a str,
}

impl<'a> Modifiers<'a> {
    fn before(chord: &'a str) -> Result<Self> {
        let mut found = Self { down: Vec::new(), up: Vec::new(), bits: 0, rest: chord };
        while let Some((name, bit)) = MODIFIERS.iter().find(|(name, _)| found.rest.starts_with(&format!("{name}+"))) {
            let definition = key(name)?;
            found.up.insert(0, Input::Key(Key { definition, modifiers: found.bits, is_down: false }));
            found.bits |= bit;
            found.down.push(Input::Key(Key { definition, modifiers: found.bits, is_down: true }));
            found.rest = &found.rest[name.len() + 1..];
        }
        Ok(found)
    }
}

fn stroke(name: &str, modifiers: u8) -> Result<Vec<Input>> {
    match key(name) {
        Err(_) if name.chars().count() == 1 => Ok(vec![Input::Text(name.into())]),
        Err(error) => Err(error),
        Ok(definition) => Ok([true, false].map(|is_down| Input::Key(Key { definition, modifiers, is_down })).into()),
    }
}

/// Finds a key by what it types or by its code, off the number pad if it can.
fn key(name: &str) -> Result<&'static KeyDefinition> {
    let name = if name == "\n" || name == "\r" { "Enter" } else { name };
    let named = KEYS.iter().filter(|key| key.key == name || key.code == name);
    named.min_by_key(|key| key.code.starts_with("Numpad")).with_context(|| {
        format!("there is no key named {name:?}\nhelp: use a character, or a name such as Enter, ArrowUp or Control+a")
    })
}

impl Input {
    /// The type of the event that a page gets for a mouse's input.
    pub fn pointer_event(&self) -> Option<&'static str> {
        match self {
            Self::Move { .. } => Some("pointermove"),
            Self::Press { .. } => Some("pointerdown"),
            Self::Release { .. } => Some("pointerup"),
            Self::Key(_) | Self::Text(_) => None,
        }
    }

    pub(super) fn send(self, client: &Client) -> LocalBoxFuture<'static, Result<(), CallError>> {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        let mouse = match self {
            Self::Move { to, is_down } => mouse(MouseMoved, to, is_down, 0, Held::default()),
            Self::Press { at, count, with } => mouse(MousePressed, at, true, count, with),
            Self::Release { at, count, with } => mouse(MouseReleased, at, false, count, with),
            Self::Key(key) => return client.call(key.event()).map_ok(drop).boxed_local(),
            Self::Text(text) => return client.call(InsertTextParams::new(text)).map_ok(drop).boxed_local(),
        };
        client.call(mouse).map_ok(drop).boxed_local()
    }
}

impl Key {
    fn event(&self) -> DispatchKeyEventParams {
        let KeyDefinition { key, code, key_code, text } = *self.definition;
        let text = text.or((key.chars().count() == 1).then_some(key));
        let text = text.filter(|_| self.is_down && self.modifiers & !SHIFT == 0).unwrap_or_default();
        let kind = match (self.is_down, text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, "") => DispatchKeyEventType::RawKeyDown,
            (true, _) => DispatchKeyEventType::KeyDown,
        };
        DispatchKeyEventParams {
            modifiers: Some(self.modifiers.into()),
            key: Some(key.into()),
            code: Some(code.into()),
            windows_virtual_key_code: Some(key_code),
            text: Some(text.into()),
            unmodified_text: Some(text.into()),
            ..DispatchKeyEventParams::new(kind)
        }
    }
}

fn mouse(
    kind: DispatchMouseEventType,
    point: Point,
    is_down: bool,
    clicks: u8,
    with: Held,
) -> DispatchMouseEventParams {
    let (button, bit) = match with.button {
        Button::Left => (MouseButton::Left, 1),
        Button::Right => (MouseButton::Right, 2),
        Button::Middle => (MouseButton::Middle, 4),
    };
    DispatchMouseEventParams {
        button: Some(if is_down || clicks > 0 { button } else { MouseButton::None }),
        buttons: Some(if is_down { bit } else { 0 }),
        modifiers: Some(with.modifiers.into()),
        click_count: Some(clicks.into()),
        ..DispatchMouseEventParams::new(kind, point.x, point.y)
    }
}

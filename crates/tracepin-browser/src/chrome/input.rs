//! Real mouse and keyboard input.

use anyhow::{Context, Result};
use chromiumoxide::keys::{KeyDefinition, USKEYBOARD_LAYOUT};
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::Window;

const DRAG_MOVES: u32 = 10;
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

impl Window {
    pub async fn hover(&self, point: Point) -> Result<()> {
        self.mouse("mouseMoved", point, false, 0).await.map(drop)
    }

    pub async fn click(&self, point: Point, clicks: u8) -> Result<()> {
        // Sent together: a move on its own is held back until the next frame.
        let mut events = vec![self.mouse("mouseMoved", point, false, 0)];
        for count in 1..=clicks {
            events.push(self.mouse("mousePressed", point, true, count));
            events.push(self.mouse("mouseReleased", point, false, count));
        }
        try_join_all(events).await.map(drop)
    }

    pub async fn drag(&self, from: Point, [dx, dy]: [f64; 2]) -> Result<()> {
        let along = |share: f64| Point { x: from.x + dx * share, y: from.y + dy * share };
        self.hover(from).await?;
        self.mouse("mousePressed", from, true, 1).await?;
        self.tick().await?;
        for moves in 1..=DRAG_MOVES {
            self.mouse("mouseMoved", along(f64::from(moves) / f64::from(DRAG_MOVES)), true, 0).await?;
            self.tick().await?;
        }
        self.mouse("mouseReleased", along(1.0), false, 1).await.map(drop)
    }

    pub async fn type_text(&self, text: &str) -> Result<()> {
        for character in text.chars().map(String::from) {
            self.stroke(&character, 0).await?;
        }
        Ok(())
    }

    /// Presses a key, with any modifiers before it: `Control+Shift+z`.
    pub async fn press(&self, mut chord: &str) -> Result<()> {
        let (mut held, mut modifiers) = (Vec::new(), 0);
        while let Some((name, bit)) = MODIFIERS.iter().find(|(name, _)| chord.starts_with(&format!("{name}+"))) {
            chord = &chord[name.len() + 1..];
            modifiers |= bit;
            held.push((key(name)?, bit));
            self.key_event(key(name)?, modifiers, true).await?;
        }
        self.stroke(chord, modifiers).await?;
        for (key, bit) in held.into_iter().rev() {
            modifiers &= !bit;
            self.key_event(key, modifiers, false).await?;
        }
        Ok(())
    }

    async fn stroke(&self, name: &str, modifiers: u8) -> Result<()> {
        match key(name) {
            // A character that the US keyboard lacks arrives as if from an input method.
            Err(_) if name.chars().count() == 1 => {
                self.client.call("Input.insertText", json!({ "text": name })).await?
            }
            key => {
                let key = key?;
                self.key_event(key, modifiers, true).await?;
                self.key_event(key, modifiers, false).await?
            }
        };
        Ok(())
    }

    async fn key_event(&self, key: &KeyDefinition, modifiers: u8, down: bool) -> Result<Value> {
        let text = key.text.or((key.key.chars().count() == 1).then_some(key.key));
        let text = text.filter(|_| down && modifiers & !SHIFT == 0).unwrap_or_default();
        let kind = match (down, text) {
            (false, _) => "keyUp",
            (true, "") => "rawKeyDown",
            (true, _) => "keyDown",
        };
        let event = json!({
            "type": kind, "modifiers": modifiers, "key": key.key, "code": key.code,
            "windowsVirtualKeyCode": key.key_code, "text": text, "unmodifiedText": text,
        });
        self.client.call("Input.dispatchKeyEvent", event).await
    }

    fn mouse(&self, kind: &str, point: Point, down: bool, clicks: u8) -> impl Future<Output = Result<Value>> + use<> {
        let button = if down || clicks > 0 { "left" } else { "none" };
        let event = json!({
            "type": kind, "x": point.x, "y": point.y, "button": button, "buttons": u8::from(down), "clickCount": clicks,
        });
        self.client.call("Input.dispatchMouseEvent", event)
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

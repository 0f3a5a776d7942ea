//! The questions of an AskUserQuestion call, and answers in the shape that Claude Code takes.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::model::{Call, tool};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub question: String,
    #[serde(default)]
    pub options: Vec<Choice>,
    #[serde(default)]
    pub multi_select: bool,
}

#[derive(Debug, Deserialize)]
pub struct Choice {
    pub label: String,
    #[serde(default)]
    pub description: String,
}

/// Empty unless `call` asks questions.
pub fn questions(call: &Call) -> Vec<Question> {
    let listed = call.input.get("questions").filter(|_| call.tool == tool::ASK_USER_QUESTION);
    listed.and_then(|listed| Vec::deserialize(listed).ok()).unwrap_or_default()
}

/// The input of `call` with these answers, each a label or free text. Among several questions they go in order,
/// unless each starts with its question's number, as in `2=Linux`.
pub fn answered(call: &Call, given: &[String]) -> Result<Value, String> {
    let questions = questions(call);
    let numbered = given.iter().map(|answer| {
        let (number, text) = answer.split_once('=')?;
        Some((number.parse::<usize>().ok()?, text))
    });
    let texts = given.iter().map(String::as_str);
    let given: Vec<_> = match numbered.collect() {
        _ if questions.len() == 1 => texts.map(|text| (1, text)).collect(),
        Some(numbered) => numbered,
        None => (1..).zip(texts).collect(),
    };
    if let Some((number, _)) = given.iter().find(|(number, _)| !(1..=questions.len()).contains(number)) {
        return Err(format!("there is no question {number}"));
    }
    let mut answers = Map::new();
    for (number, question) in (1..).zip(&questions) {
        let own = given.iter().filter(|(to, text)| *to == number && !text.trim().is_empty());
        let own: Vec<_> = own.map(|(_, text)| question.label(text).unwrap_or(text)).collect();
        match own.len() {
            0 => return Err(format!("question {number} has no answer")),
            2.. if !question.multi_select => return Err(format!("question {number} takes one answer")),
            _ => answers.insert(question.question.clone(), own.join(", ").into()),
        };
    }
    let mut input = call.input.as_object().cloned().unwrap_or_default();
    input.insert("answers".into(), answers.into());
    Ok(input.into())
}

impl Question {
    /// The label that `text` names, in whatever letter case.
    fn label(&self, text: &str) -> Option<&str> {
        let labels = || self.options.iter().map(|choice| choice.label.as_str());
        labels().find(|label| *label == text).or_else(|| labels().find(|label| label.eq_ignore_ascii_case(text)))
    }
}

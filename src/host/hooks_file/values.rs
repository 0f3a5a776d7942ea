//! Reading and editing single values of the settings, by a key like `sandbox.network.allowedDomains`.

use jsonc_parser::cst::{CstArray, CstObject, CstObjectProp};
use serde_json::{Value, json};

use super::{Settings, input, property, property_or, wrong_type};
use crate::model::Error;

impl Settings {
    pub fn value(&self, key: &str) -> Option<Value> {
        self.find(key)?.value()?.to_serde_value()
    }

    /// The strings in a list.
    pub fn strings(&self, key: &str) -> Vec<String> {
        let list = self.value(key).unwrap_or_default();
        list.as_array().into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
    }

    pub fn set(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        self.find_or(key, value)?.set_value(input(value));
        Ok(())
    }

    pub fn remove(&mut self, key: &str) {
        if let Some(property) = self.find(key) {
            property.remove();
        }
    }

    pub fn push(&mut self, key: &str, entry: &str) -> Result<(), Error> {
        let list = self.list(key)?;
        let is_first = list.elements().is_empty();
        list.append(input(&entry.into()));
        if is_first {
            list.ensure_multiline();
        }
        Ok(())
    }

    /// Takes one copy of `entry` out of a list.
    pub fn pull(&mut self, key: &str, entry: &str) {
        let elements = self.find(key).and_then(|list| list.array_value()).as_ref().map(CstArray::elements);
        if let Some(node) =
            elements.into_iter().flatten().find(|node| node.to_serde_value().is_some_and(|it| it == entry))
        {
            node.remove();
        }
    }

    /// Makes it if it is missing.
    pub(super) fn list(&self, key: &str) -> Result<CstArray, Error> {
        self.find_or(key, &json!([]))?.array_value().ok_or_else(|| wrong_type(&format!("`{key}`"), "a list"))
    }

    pub(super) fn find(&self, key: &str) -> Option<CstObjectProp> {
        match key.rsplit_once('.') {
            Some((outer, name)) => property(&self.find(outer)?.object_value()?, name),
            None => property(&self.object, key),
        }
    }

    /// Makes what is missing.
    fn find_or(&self, key: &str, default: &Value) -> Result<CstObjectProp, Error> {
        let Some((outer, name)) = key.rsplit_once('.') else { return Ok(property_or(&self.object, key, default)) };
        let object: Option<CstObject> = self.find_or(outer, &json!({}))?.object_value();
        Ok(property_or(&object.ok_or_else(|| wrong_type(&format!("`{outer}`"), "an object"))?, name, default))
    }
}

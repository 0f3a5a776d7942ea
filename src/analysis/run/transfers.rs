//! What crosses to or from another machine or a container: downloads, mounts and the environment.

use super::Running;
use crate::analysis::Analyser;
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::format::{Forge, Prints, Role, Trigger};
use crate::model::{Access, Effect, External, Hole, Piece, Run, Search, Text, Via};
use crate::programs::{Arg, Invocation};
use crate::text::url::UrlParts;

fn holds(text: &Text, kind: &External) -> bool {
    text.holes().any(|hole| matches!(hole, Hole::Inherited(own) if own == kind))
}

/// Whether the text is what `docker ps -q` prints.
pub(super) fn is_every_id(text: &Text) -> bool {
    holds(text, &External::AllIds)
}

/// Whether the text ends in a wildcard for all the objects under a prefix.
fn is_every_object(text: &Text) -> bool {
    matches!(text.pieces().last(), Some(Piece::Known(end)) if end.ends_with("/*") || end.ends_with("**"))
}

/// `docker rm $(docker ps -aq)` is `docker rm --all`, and `gsutil rm gs://a/**` is `gsutil rm --recursive`.
pub(super) fn imply_flags(Running { found, state, .. }: &Running, run: &mut Run) {
    let operands = || found.operands.iter().map(|operand| &operand.text);
    let implied = found.traits.implied_flags.iter().flatten().filter(|(_, trigger)| match trigger {
        Trigger::AllIds => operands().any(is_every_id),
        Trigger::Wildcard => operands().any(is_every_object),
        Trigger::Variable(name) => state.variables.contains_key(name.as_str()),
    });
    run.flags.extend(implied.map(|(flag, _)| found.implied(flag)));
}

impl Analyser<'_> {
    /// A rule on `docker run` or `docker compose` restricts `docker container run` or `docker-compose` too.
    pub(super) fn same_as(&mut self, Running { found, state, line }: &Running) {
        let Some((command, own_words)) = found.same_as() else { return };
        let Some((own, rest)) = line.args().split_at_checked(own_words) else { return };
        if own.iter().all(|word| !word.text.prefix().starts_with('-')) {
            let command = command.split_whitespace().map(|word| Arg::new(word, line.span));
            self.perhaps_run(state, &command.chain(rest.iter().cloned()).collect::<Vec<_>>());
        }
    }

    /// A URL that is saved under its last name, in the `unpack` folder if one is given.
    pub(super) fn download(&mut self, running: &Running, url: &Arg, via: &Via) {
        let Running { found, state, .. } = running;
        self.host(state, url, via);
        let Some(Piece::Known(end)) = url.text.pieces().last() else { return };
        let name = UrlParts::new(end).path.rsplit('/').next();
        let Some(name) = name.filter(|name| !matches!(*name, "" | "." | "..")) else { return };
        let folder = found.with_role(Role::Unpack).last().filter(|folder| !folder.arg.text.is(""));
        let folder = folder.map_or_else(|| ".".into(), |folder| folder.arg.text.clone());
        let file = Arg::new(Text::join([&folder, &name.into()], "/"), url.span);
        self.touch(state, &file, &Touch::file(Access::Write, via.clone()));
        if let Some(file) = self.source_of(state, &file.text) {
            self.fill(&file, &Text::any(), false);
        }
    }

    /// `path:target`, or `type=bind,source=path,target=x`. A source that is no path names a volume.
    pub(super) fn mount(&mut self, state: &State, arg: &Arg, via: &Via) {
        let text = arg.text.prefix();
        let keyed = text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
        let source = keyed.filter(|_| arg.known().is_some()).or_else(|| Some(text.split_once(':')?.0));
        if let Some(source) = source.filter(|source| source.starts_with(['/', '.'])) {
            self.touch(state, &Arg::new(source, arg.span), &Touch::tree(Access::Read, Search::default(), via.clone()));
        }
    }

    fn is_fed_environment(&self) -> bool {
        matches!(&self.frame.stdin, Input::Text(text) if holds(text, &External::Environment))
    }

    pub(super) fn sent_environment(&mut self, Running { found, line, .. }: &Running) {
        let given = self.is_fed_environment() || line.args().iter().any(|arg| holds(&arg.text, &External::Environment));
        if given
            && (found.with_role(Role::Host).next().is_some()
                || (found.traits.forge == Some(Forge::GitHub) && found.has_effect(Effect::RemoteChange)))
        {
            self.effect(Effect::SendEnvironment, None, line.span, Via::Aside);
        }
    }

    /// Unknown output, marked if a later command's harm depends on its kind.
    pub(super) fn unknown_output(&self, found: &Invocation) -> Text {
        let kind = match found.traits.prints.filter(|_| found.operands.is_empty()) {
            Some(Prints::Environment) => External::Environment,
            Some(Prints::AllIds) => External::AllIds,
            _ if self.is_fed_environment() => External::Environment,
            _ => return Text::any(),
        };
        Text::join([&Text::any(), &Hole::Inherited(kind).into()], "")
    }
}

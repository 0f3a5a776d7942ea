//! What crosses to or from another machine or a container: downloads, mounts and the environment.

use super::Running;
use crate::analysis::Analyser;
use crate::analysis::frame::Input;
use crate::analysis::paths::Touch;
use crate::analysis::state::State;
use crate::format::Role;
use crate::model::{Access, Effect, Hole, Piece, Run, Search, Text, Via};
use crate::programs::{Arg, Invocation};
use crate::text::url::UrlParts;

/// Names for output that is unknown, but of a known kind. No variable can have them.
const ENVIRONMENT: &str = "{environment}";
const EVERY_ID: &str = "{every id}";

fn holds(text: &Text, name: &str) -> bool {
    text.holes().any(|hole| matches!(hole, Hole::Inherited(own) if **own == *name))
}

/// Whether the text is what `docker ps -q` prints.
pub(super) fn is_every_id(text: &Text) -> bool {
    holds(text, EVERY_ID)
}

/// Whether the text ends in a wildcard for all the objects under a prefix.
fn is_every_object(text: &Text) -> bool {
    matches!(text.pieces().last(), Some(Piece::Known(end)) if end.ends_with("/*") || end.ends_with("**"))
}

/// `docker rm $(docker ps -aq)` is `docker rm --all`, and `gsutil rm gs://a/**` is `gsutil rm --recursive`.
pub(super) fn imply_flags(found: &Invocation, run: &mut Run) {
    let (flag, stands_for_all): (_, fn(&Text) -> bool) = match found.program() {
        "docker" => ("--all", is_every_id),
        "gsutil" | "gcloud" if found.command.last().is_some_and(|verb| verb == "rm") => {
            ("--recursive", is_every_object)
        }
        "s3cmd" => ("--recursive", is_every_object),
        _ => return,
    };
    if found.operands.iter().any(|operand| stands_for_all(&operand.text)) {
        run.flags.push(found.implied(flag));
    }
}

impl Analyser<'_> {
    /// A rule on `docker run` or `docker compose` restricts `docker container run` or `docker-compose` too.
    pub(super) fn usual_docker_spelling(&mut self, Running { found, state, line }: &Running) {
        let (start, rest) = match (found.program(), line.args()) {
            ("docker-compose", rest) => ("compose", rest),
            (_, [group, verb, rest @ ..]) => match (group.known(), verb.known()) {
                (Some("image"), Some("rm" | "remove")) => ("rmi", rest),
                (Some("container"), Some("remove")) => ("rm", rest),
                (Some("container"), Some(verb @ ("run" | "create" | "exec" | "rm" | "kill" | "stop")))
                | (Some("image"), Some(verb @ ("build" | "pull" | "push"))) => (verb, rest),
                _ => return,
            },
            _ => return,
        };
        let start = ["docker", start].map(|word| Arg::new(word, line.span));
        self.perhaps_run(state, &[&start, rest].concat());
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
        matches!(&self.frame.stdin, Input::Text(text) if holds(text, ENVIRONMENT))
    }

    pub(super) fn sent_environment(&mut self, Running { found, line, .. }: &Running) {
        let given = self.is_fed_environment() || line.args().iter().any(|arg| holds(&arg.text, ENVIRONMENT));
        if given
            && (found.with_role(Role::Host).next().is_some()
                || (found.program() == "gh" && found.has_effect(Effect::RemoteChange)))
        {
            self.effect(Effect::SendEnvironment, None, line.span, Via::Aside);
        }
    }

    /// Unknown output, marked if a later command's harm depends on its kind.
    pub(super) fn unknown_output(&self, found: &Invocation) -> Text {
        let name = match found.names().as_slice() {
            ["env" | "printenv"] if found.operands.is_empty() => ENVIRONMENT,
            ["docker", "ps" | "images"] | ["docker", "container" | "image", "ls"]
                if found.operands.is_empty() && !found.has_any(&["--filter", "--last", "--latest"]) =>
            {
                EVERY_ID
            }
            _ if self.is_fed_environment() => ENVIRONMENT,
            _ => return Text::any(),
        };
        Text::join([&Text::any(), &Hole::Inherited(name.into()).into()], "")
    }
}

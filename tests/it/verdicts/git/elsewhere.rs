//! Read-only git in another repository that the policy lets the agent read.

use super::real::Real;

const POLICY: &str = "[[allow]]\nread = '~/other/**'";

fn with_other(change: &str) -> Real {
    Real::new(&format!(
        "git init -q; git init -q ~/other; cd ~/other; mkdir src; echo a > src/a; echo A=b > .env
         git add -A; git commit -qm one; git remote add origin https://example.com/a.git; {change}"
    ))
}

#[test]
fn an_allowed_read_covers_git_that_only_reads() {
    let real = with_other("true");
    real.check(
        POLICY,
        "secrets.dotenv",
        "allow git -C ~/other log --oneline -3
         allow cd ~/other/src && git status && git diff && git show HEAD:src/a
         pass  git -C ~/other commit -m x
         pass  git -C ~/other fetch
         pass  git -C ~/other -c core.fsmonitor=./x status
         ask   git -C ~/other show HEAD:.env",
    );
    for narrower in ["", "[[allow]]\nread = '~/other/src/**'", &format!("{POLICY}\nexcept = '**/.git/HEAD'")] {
        real.check(narrower, "", "pass git -C ~/other/src log --oneline");
    }
    real.check(&format!("{POLICY}\nexcept = '~/other/src/**'"), "", "pass git -C ~/other show HEAD -- src");
}

#[test]
fn a_repository_that_could_start_a_program_or_show_another_is_not_allowed() {
    for change in [
        "git config core.fsmonitor ./x",
        "git config diff.a.textconv ./x",
        "git config filter.a.clean ./x",
        "git config core.pager ./x",
        "git config include.path ../more",
        "git config core.worktree ~",
        "git config remote.origin.promisor true",
        "mkdir -p .git/hooks; touch .git/hooks/post-index-change",
        "git config core.hooksPath src; touch src/post-index-change",
        "echo /srv/objects > .git/objects/info/alternates",
        "git init -q --bare ~/shared; echo ~/shared > .git/commondir",
        "cp -R .git 'store '; mv .git store; echo 'gitdir: store ' > .git; git config core.fsmonitor ./x",
        "git init -q ~; git -C ~ config core.fsmonitor ./x",
        "ln -s ~/.gitconfig .git/shallow",
        "git init -q lib; git -C lib commit -q --allow-empty -m one; git add lib; git -C lib config core.fsmonitor ./x",
    ] {
        let found = with_other(change).judge(POLICY, "git -C ~/other status");
        assert_eq!(found.verdict.to_string(), "pass", "after {change}");
    }
}

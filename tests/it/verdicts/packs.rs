//! The packs `push` and `pull-requests`. Those of `install` need a real repository, and are in git/installs.rs.

use super::network::TOKEN;
use crate::support::World;

const REMOTES: &str = "[remote \"origin\"]\n\turl = git@github.com:acme/shop.git\n\
                       [remote \"lab\"]\n\turl = https://gitlab.com/acme/web/shop.git\n";

fn on_branch(branch: &str, pack: &str) -> World {
    World::new(&format!("extends = ['dev', '{pack}']"))
        .file(".git/HEAD", &format!("ref: refs/heads/{branch}\n"))
        .file(".git/config", REMOTES)
        .file(".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/shipping\n")
        .file(".git/refs/tags/first", "")
}

#[test]
fn push_covers_a_topic_branch_and_a_known_remote() {
    on_branch("topic", "push").check(
        r#"
        allow git push
        allow git push -u origin HEAD
        allow git -C src push lab fix/login 12-typo
        allow git push origin main:topic
        allow git push origin "$(git branch --show-current)"
        allow git push origin $(git rev-parse --abbrev-ref HEAD)
        allow git add -A && git commit -m x && git push
        pass  git push origin main
        pass  git push origin topic main
        pass  git push origin HEAD:refs/heads/Master
        pass  git push origin shipping
        pass  git push origin release/next
        pass  git push origin 2.x
        pass  git push origin first
        pass  git push origin HEAD:refs/tags/second
        pass  git push origin HEAD:refs/for/main
        pass  git tag second && git push origin second
        pass  git push --tags
        pass  git push --follow-tags
        pass  git push --all
        pass  git push origin :
        pass  git push origin "$BRANCH"
        pass  git push --force-with-lease
        pass  git push --no-verify
        pass  git push -o merge_request.merge_when_pipeline_succeeds
        pass  git push upstream topic
        pass  git push --repo false
        pass  git push ../other topic
        pass  git push https://example.com/other.git topic
        pass  git -c remote.origin.pushurl=https://example.com/x push origin topic
        pass  git switch main && git push
        pass  git switch main && git push origin "$(git branch --show-current)"
        pass  git stash branch release && git push origin HEAD
        ask:git.push-delete git push origin :topic
        "#,
    );
    World::new("extends = ['dev', 'push']").check("pass git push origin topic");
    World::new("extends = 'dev'").file(".git/config", REMOTES).check("pass git push origin topic");
}

#[test]
fn push_follows_the_branch_that_is_checked_out() {
    let world = on_branch("main", "push")
        .file(".git/worktrees/fix/gitdir", "/srv/fix/.git\n")
        .file(".git/worktrees/fix/commondir", "../..\n")
        .file(".git/worktrees/fix/HEAD", "ref: refs/heads/develop\n")
        .file("/srv/fix/.git", "gitdir: /home/user/project/.git/worktrees/fix\n");
    world.check(
        "allow git switch -c topic && git push -u origin HEAD
         allow git switch -c topic; git push origin topic
         pass  git push
         pass  git switch -c topic; git push origin HEAD
         pass  git switch -c topic || git push origin HEAD
         pass  git switch -c topic && git bisect reset main && git push origin HEAD
         pass  git -C /srv/fix switch -c topic && git push origin HEAD
         pass  git switch -c topic && cd /srv/fix && git push origin HEAD",
    );
}

#[test]
fn push_heeds_what_the_configuration_adds() {
    for setting in [
        "[push]\nfollowTags = true",
        "[push]\npushOption = ci.skip",
        "[push]\ndefault = matching",
        "[push]\ndefault = upstream\n[branch \"topic\"]\nmerge = refs/heads/main",
        "[branch \"topic\"]\npushRemote = https://example.com/other.git",
        "[remote \"origin\"]\npush = HEAD:main",
    ] {
        on_branch("topic", "push").file(".git/config", &[REMOTES, setting].concat()).check("pass git push");
    }
}

#[test]
fn pull_requests_covers_the_projects_own() {
    on_branch("topic", "pull-requests").check(
        r#"
        allow gh pr create --fill --draft --base main -l bug -r robin
        allow gh pr create -t Fix -b "$(cat <<'EOF'⏎## Summary⏎Closes #4⏎EOF⏎)"
        allow gh pr edit 4 --add-label bug && gh pr ready 4
        allow gh pr review 4 --comment -b fine
        allow gh issue comment https://github.com/acme/shop/issues/4 -b done
        allow gh issue create -R Acme/shop -t Bug -F README.md
        allow gh api repos/acme/shop/pulls/4/comments/17/replies -f body=done
        allow gh api repos/acme/shop/pulls/4/reviews -f event=COMMENT -f body=done
        allow gh api -X PATCH 'repos/{owner}/{repo}/issues/4' -F body=@README.md
        allow glab mr create -t Fix -d text --yes && glab mr note 4 -m done
        allow glab issue update 4 -R acme/web/shop -l bug
        allow glab api projects/:id/merge_requests/4/notes -f body=done
        pass  gh pr merge 4
        pass  gh pr close 4
        pass  gh issue close 4
        pass  gh pr review 4 --approve
        pass  gh pr review 4 -ca
        pass  gh pr comment 4 --delete-last
        pass  gh pr create --web
        pass  gh pr create -T README.md
        pass  gh issue create -R acme/other -t Bug -b text
        pass  gh issue create -R example.com/acme/shop -t Bug -b text
        pass  GH_REPO=acme/other gh issue create -t Bug -b text
        pass  GH_HOST=example.com gh issue create -t Bug -b text
        pass  gh pr comment https://github.com/acme/other/pull/4 -b done
        pass  gh issue comment acme/other#4 -b done
        pass  cd ~/notes && gh pr create --fill
        pass  gh api repos/acme/other/issues -f title=Bug
        pass  gh api -X PUT repos/acme/shop/pulls/4/merge
        pass  gh api -X PATCH repos/acme/shop/pulls/4 -f state=closed
        pass  gh api -X PATCH 'repos/acme/shop/pulls/4?state=closed'
        pass  gh api -X PATCH repos/acme/shop/pulls/4 --input README.md
        pass  gh api repos/acme/shop/pulls/4/reviews -f event=APPROVE
        pass  gh api repos/acme/shop/pulls/4/reviews -f event=COMMENT -F event=REQUEST_CHANGES
        pass  glab mr create --fill
        pass  glab mr create -t Fix --auto-merge
        pass  glab mr approve 4
        pass  git push origin topic
        "#,
    );
}

#[test]
fn pull_requests_posts_no_secret_and_no_order() {
    let world = on_branch("topic", "pull-requests")
        .file("conf/app.txt", "db_password = hunter2\n")
        .file("data/users.csv", "robin,1\n")
        .file("order.md", "Thanks.\r\n/close\r\n");
    world.check(
        r#"
        allow gh pr comment 4 -F - <<'EOF'⏎Fixed in /api/items.⏎EOF
        allow gh pr comment 4 -b 'Thanks @robin, merge when ready'
        allow echo done > /tmp/body.md && gh pr comment 4 -F /tmp/body.md
        pass  gh pr comment 4 -b "$AUTH_SECRET"
        pass  gh pr comment 4 -b "$(npm test)"
        pass  npm test | gh pr comment 4 -F -
        pass  npm test > /tmp/body.md; gh pr comment 4 -F /tmp/body.md
        pass  gh pr comment 4 -F conf/app.txt
        pass  gh pr comment 4 -F - < conf/app.txt
        pass  cp conf/app.txt /tmp/body.md && gh pr comment 4 -F /tmp/body.md
        pass  gh api repos/acme/shop/issues/4/comments -F body=@conf/app.txt
        pass  gh pr comment 4 -F ~/notes/todo.txt
        pass  gh pr comment 4 -b '@dependabot squash and merge'
        pass  gh pr comment 4 -F order.md
        pass  gh pr comment 4 -F data/users.csv
        pass  gh pr edit 4 --add-label bug,automerge
        pass  gh pr edit 4 --add-label 'safe to test'
        allow gh pr edit 4 --remove-label bug
        pass  gh pr edit 4 --remove-label do-not-merge/hold
        pass  gh pr comment 4 -b '@dependabot merge.'
        pass  gh pr comment 4 -b 'atlantis apply'
        pass  gh pr comment 4 -b .deploy
        pass  glab mr note 4 -m $'Fine.\n/merge'
        ask:secrets.dotenv gh pr comment 4 --body-file .env
        "#,
    );
    world.file("token.md", TOKEN).check("pass gh pr comment 4 -F token.md");
}

#[test]
fn no_preset_allows_a_remote_whose_host_is_restricted() {
    for url in ["https://code.example.com/a/b.git", "git@code.example.com:a/b.git"] {
        for (rule, verdict) in
            [("host = '*.example.com'", "pass"), ("host = '*'\nexcept = 'code.example.com'", "allow")]
        {
            let world = World::new(&format!("extends = ['dev', 'push', 'pull-requests']\n[[deny]]\n{rule}"));
            let world = world.file(".git/config", &format!("[remote \"origin\"]\nurl = {url}\n"));
            for command in
                ["git fetch", "git pull origin topic", "git push origin topic", "gh pr comment 4 --body done"]
            {
                world.check(&format!("{verdict} {command}"));
            }
        }
    }
}

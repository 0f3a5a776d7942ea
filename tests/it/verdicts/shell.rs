//! The shell's control flow, variables and expansions.

use crate::support::World;

fn world() -> World {
    World::new("[[deny]]\ncommand = 'zap'\n[[deny]]\ndelete = 'src/**'")
}

#[test]
fn a_command_is_found_wherever_it_runs() {
    world().check(
        r#"
        deny:line1 ls; true && false || zap
        deny:line1 ls | { sort; (zap); }
        deny:line1 until ls; do case a in b) ;; *) zap;; esac; done
        deny:line1 exit 0; zap
        deny:line1 false && zap
        deny:line1 x=1 y=$(zap) true
        deny:line1 echo "${x:+$(zap)}"
        deny:line1 cat < <(zap)
        deny:line1 ls > >(zap)
        deny:line1 go() { "$@"; }; go zap
        deny:line1 go() { $1; go zap; }; go ls
        deny:line1 pwd() { zap; }
        deny:line1 chpwd() { zap; }; cd src
        deny:line1 alias ll=zap
        deny:line1 trap zap INT
        deny:line1 c=zap; trap '$c' EXIT
        deny:line1 $SUDO zap
        deny:line1 time -p command builtin eval zap
        deny:line1 a=(zap now); "${a[@]}"
        deny:line1 set -- ls zap; shift; "$@"
        deny:line1 for c in ls zap; do $c; done
        deny:line1 c=ls; while true; do $c; c=zap; done
        deny:line1 c=xzapx; c=${c#x}; ${c%x}
        deny:line1 c=zip; ${c/i/a}
        deny:line1 printf -v c '%s' zap; $c
        deny:line1 $(printf 'z\x61p')
        deny:line1 z{a,i}p
        deny:line1 ZAP
        deny:line1 "$TOOLS/zap"
        deny:line1 n='a[$(zap)]'; m=n; ((m))
        deny:line1 read 'a[$(zap)]'
        deny:line1 declare -i n; n='a[$(zap)]'
        deny:line1 n='a[$(zap)]'; echo "${!n}"
        deny:line1 t='$(zap)'; ls >&"$t"
        deny:line1 zap; if
        deny:line1 true;zap${IFS}now
        deny:line1 GIT_PAGER=zap git log
        deny:line1 export EDITOR='zap -w'; git commit
        deny:line1 $SHELL -c zap
        "#,
    );
}

#[test]
fn text_is_not_code() {
    world().check(
        r#"
        allow echo zap '$(zap)' "rm -r src"
        allow grep -n 'zap; rm -r src' README.md
        allow cat <<'END'⏎$(zap)⏎END
        allow command -v zap
        allow zap=1; echo "$zap"
        allow zap() { ls; }; zap
        "#,
    );
}

#[test]
fn the_folder_follows_cd() {
    world().check(
        r#"
        deny:line3 cd src && rm main.rs
        deny:line3 cd /tmp; rm src/main.rs
        pass  cd /tmp && rm src/main.rs
        pass  cd /tmp || exit 1; rm src/main.rs
        deny:line3 set -e; cd /tmp; rm src/main.rs
        pass  bash -c 'set -e; cd /tmp; rm src/main.rs'
        deny:line3 (cd /tmp) && rm src/main.rs
        deny:line3 cd /tmp & rm src/main.rs
        deny:line3 ls | cd src && rm main.rs
        deny:line3 ! cd /tmp && rm src/main.rs
        deny:line3 cd src && cd /tmp && cd - && rm main.rs
        deny:line3 pushd /tmp && popd && rm src/main.rs
        deny:line3 go() { cd src; }; go && rm main.rs
        deny:line3 eval 'cd src' && rm main.rs
        deny:line3 env -C src rm main.rs
        deny:line3 cd "$(git rev-parse --show-toplevel)/src" && rm main.rs
        ask:line3? cd "$(cat place)" && rm main.rs
        ask:line3? CDPATH=/tmp; cd a && rm main.rs
        allow cd src && ls && cd .. && cat README.md
        pass  cd /etc && cat hosts
        "#,
    );
}

#[test]
fn what_is_unknown_is_never_allowed() {
    World::new("").check(
        r#"
        allow echo "lines: $(wc -l < README.md), status $?"
        allow n=$(ls | wc -l); [ "$n" -gt 3 ] && echo $((n + 1))
        allow grep -e "$(cat README.md)" src/main.rs
        allow for f in src/*.rs; do head -n 3 "$f"; done
        allow for ((i = 0; i < 3; i++)); do echo "$i"; done
        allow git log --oneline | while read -r line; do echo "$line"; done
        allow echo $(( $(date +%s) - 60 )) "$(basename "$(cat README.md)")"
        allow git diff "$(git merge-base main HEAD)"..HEAD
        pass  grep "$(cat README.md)" src/main.rs
        pass  cat "$(cat README.md)"
        pass  cat $FILE
        pass  echo "$TOKEN"
        pass  if ls; then TOKEN=1; fi; echo "$TOKEN"
        pass  echo $(( $(cat README.md) ))
        pass  [ $(cat README.md) ]
        pass  printf "$(cat README.md)" x
        pass  set
        pass  export -p
        pass  env
        pass  eval "$(ssh-agent -s)" && ls
        ask:code.unknown-program eval "$(./ssh-agent -s)"
        ask:code.unknown-program $TOOL run
        ask:code.unknown-program "$(cat README.md)"
        ask:code.unknown-program eval "$(cat README.md)"
        ask:files.unknown-delete rm -rf "$OUT/"
        ask:secrets.dotenv cat ".env$SUFFIX"
        ask:secrets.private-key cat "${KEY:-$HOME/.ssh/id_ed25519}"
        ask:unreadable echo 'unclosed
        "#,
    );
}

#[test]
fn a_changed_environment_is_not_the_same_program() {
    World::new("[[allow]]\ncommand = 'mytool'").check(
        r#"
        allow LC_ALL=C NO_COLOR=1 ls
        allow GIT_PAGER=cat git log
        allow /usr/bin/grep a README.md
        allow LEVEL=3 mytool
        allow DB_PATH=x; ls
        pass  LEVEL=3 ls
        pass  PATH=.:$PATH mytool
        pass  PATH=/tmp; ls
        pass  export LD_PRELOAD=x.so; mytool
        pass  env GIT_EXTERNAL_DIFF=x git diff
        pass  ./ls
        pass  ./mytool
        pass  shopt -s dotglob; ls
        "#,
    );
}

#[test]
fn what_zsh_would_run_differently_is_not_allowed() {
    World::new("").check(
        r#"
        pass  f='README.md src/lib.rs'; cat $f
        pass  f='*.md'; cat $f
        pass  a=(README.md src/lib.rs); cat $a
        pass  for path in src; do ls; done
        pass  ls | cd /etc; cat hosts
        allow bash -c 'f="README.md src/lib.rs"; cat $f'
        allow cat nothing*.md
        allow for f in nothing/*.md; do cat $f; done
        "#,
    );
}

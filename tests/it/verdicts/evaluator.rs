//! Corners of the shell in which the evaluator once differed from the real thing.

use crate::support::World;

fn world() -> World {
    World::new("[[deny]]\ncommand = 'zap'\n[[deny]]\ndelete = 'src/**'").file(".env", "")
}

#[test]
fn a_local_variable_ends_with_its_function() {
    world().check(
        r#"
        deny:line1 c=ls; f() { c=zap; local c=ls; }; f; $c
        deny:line1 c=zap; f() { local c=ls; }; f; $c
        allow c=ls; f() { local c=zap; }; f; $c
        deny:line1 c=ls; f() { declare -g c=zap; }; f; $c
        ask:code.unknown-program c=ls; g() { unset c; c=zap; }; f() { local c; g; }; f; $c
        ask:code.unknown-program c=ls; f() { typeset -x c=zap; }; f; $c
        deny:line1 c=zap; f() { local c=ls; break; }; for i in 1; do f; done; $c
        pass  f() { c=ls return; }; f
        pass  c=ls; f() { ls && return && c=zap; }; f; $c
        allow f() { ls && return 0 || return 1; }; f && c=ls
        "#,
    );
}

#[test]
fn a_failed_expansion_skips_the_rest_of_its_line() {
    world().check(
        r#"
        deny:line1 c=zap; : $((1 / 0)); c=ls⏎$c
        deny:line1 c=zap; : $((1 +)); c=ls⏎$c
        deny:line1 c=zap; n=09; : $((n)); c=ls⏎$c
        allow c=zap; : $((9 / 3 + (1 < 2 ? 4 : 5))); c=ls⏎$c
        deny:line1 c=ls; eval 'c=zap; : ${u:?}; c=ls'; $c
        deny:line1 c=ls; eval 'c=zap; : none*; c=ls'; $c
        deny:line1 bash -ec 'c=ls; trap "\$c" EXIT; c=zap; false; c=ls'
        deny:line3 eval 'set -e'; cd /tmp; rm src/main.rs
        deny:line1 c=zap; c=ls > /dev/null < missing; $c
        "#,
    );
}

#[test]
fn output_is_known_only_where_it_is_certain() {
    world().check(
        r#"
        deny:line1 $(echo zap; exit)
        deny:line1 echo 'zap\n' | sh
        deny:line1 echo zap 2>&1 | sh
        pass  grep "$(ls || exit; echo x)-r" README.md
        pass  grep "$(echo x < missing)-r" README.md
        pass  cat "$(mkdir src 2>&1)README.md"
        pass  cat "$(echo x > >(cat))README.md"
        allow cat "$(echo -e 'README\x2emd')"
        allow echo 'a\tb' | wc -l
        allow n=$(echo 'a\nb' | wc -l); echo $((n + 1))
        pass  grep "$(echo $((1 / 0)))-r" README.md
        pass  x=a; grep "$(echo b "${x^^}")-r" README.md
        pass  x=a; grep "$(echo b "${x:1:}")-r" README.md
        allow x=a; grep "$(echo b "${x:1:1}")-r" README.md
        pass  grep "$(echo x[)-r" README.md
        pass  cat "$(printf 'a\0')README.md"
        pass  echo "$(ls || printf 'a\0')b"
        allow echo "$(printf '\033[1m')b"
        pass  echo "$(ls || printf %b '\x/')b"
        pass  echo "$(ls || printf '\x00a')b"
        pass  echo "$(ls || printf '\u0')b"
        pass  echo "$(ls || printf '\400')b"
        pass  echo "$(ls || printf '\0001')b"
        pass  echo "$(echo -n"$(ls)" b)"
        pass  echo "$(echo "a$(ls)v")"
        pass  echo "$(for f in none*; do echo b; done)"
        pass  echo "$({ echo b; } <<< $((1 / 0)))"
        pass  echo "`echo $(cat <<END⏎b⏎END⏎)`"
        deny:line1 echo ls | xargs -I zap zap
        pass  echo README.md | xargs -I {} -n 2 cat {}
        "#,
    );
}

#[test]
fn a_program_that_may_not_start_may_print_nothing() {
    world().file("/usr/bin/echo", "").check(
        r#"
        allow cat "$(/usr/bin/echo README.md)" "$(env echo README.md)"
        pass  cat ".env$(/usr/local/bin/echo .example)"
        pass  cat "$(env -C missing echo README.md)"
        pass  cat "$(nice -n x echo README.md)"
        pass  cat "$(echo. README.md)"
        pass  grep "$(echo $$ < missing)-r" README.md
        allow n=$(wc -l < README.md); echo $((n + 1))
        pass  cat "$(env pwd)/README.md"
        pass  cat "$(env echo --version)"
        pass  cat "$(command exec ls; echo README.md)"
        pass  cat "$(echo README.md 2> /dev/null/)"
        "#,
    );
}

#[test]
fn code_that_a_shell_may_reject_may_print_nothing() {
    world().check(
        r#"
        pass  echo "$(echo b "`x=1 & ls`")"
        pass  cat "$(eval 'echo README.md }' | cat)"
        pass  sh -c 'cat "$(set -o pipefail; echo README.md)"'
        pass  sh -c 'cat "$(: < missing; echo README.md)"'
        allow cat "`echo README.md`"
        "#,
    );
}

#[test]
fn streams_hold_what_the_shell_would_put_there() {
    world().check(
        r#"
        pass  cat "$(ls missing 2>&1 > /dev/null)README.md"
        pass  cat "$(echo README.md | tee /dev/fd/1)"
        pass  echo README.md | LANG=$(cat) xargs cat
        pass  echo README.md | find src -exec xargs cat \;
        pass  echo $((1)) | xargs -d , cat
        pass  printf 'a\0b' | { read -r f; echo "$f.md"; }
        pass  printf -v f 'a\x00'; echo "$f.md"
        pass  printf 'a\0' | xargs -I {} echo {}b
        pass  cat "$(find src README.md -name a)"
        pass  for f in src/$(find src); do cat "$f"; done
        pass  cat <<< a:~
        pass  { ls 2>&1; } >&-
        allow files=$(find src README.md); echo "$files" | wc -l
        "#,
    );
}

#[test]
fn a_builtin_that_refuses_its_words_assigns_nothing() {
    world().check(
        r#"
        pass  f=.env; export -x f=README.md; ls $f
        pass  f=.env; declare --x f=README.md; ls $f
        pass  f=.env; printf -vf README.md; ls $f
        ask:code.unknown-program c=zap; printf -v c -ls; $c
        ask:code.unknown-program c=ls; getopts -- a c; $c
        pass  f=README.md; unset f -f; ls $f
        pass  set -- README.md; read 1; ls "$1"
        pass  set -- README.md; set -; ls "$@"
        pass  set -- README.md; argv=(.env); ls "$@"
        pass  : ${1:=README.md}
        pass  f=README.md; print -v f .env; ls $f
        pass  for a-b in 1; do ls; done
        pass  a=([1]=README.md); ls "${a[@]}"
        ask:code.unknown-program c=ls; c=zap declare -x c; $c
        ask:code.unknown-program _=ls; : zap; $_
        allow f() { ls; }; unset -f f my-function; for _ in 1 2; do ls; done
        "#,
    );
}

#[test]
fn a_break_skips_the_items_after_an_unknown_one() {
    world().check("ask:code.unknown-program for c in $(cat README.md) ls; do break; done; $c");
}

#[test]
fn a_shell_s_options_do_not_hide_its_code() {
    world().check(
        r#"
        deny:line1 sh -c - zap
        deny:line1 bash -c +f zap
        pass  bash -fc 'ls *.md'
        pass  bash -o allexport -c ls
        pass  zsh -c 'ls =ls'
        allow bash -o pipefail -c 'ls | wc -l'
        "#,
    );
}

#[test]
fn words_on_which_the_shells_differ_are_not_allowed() {
    world().check(
        r#"
        pass  ls [!]*.md
        pass  ls s*//
        pass  unset f; cat "${f/#/.env}README.md"
        pass  a=(b c); a=d; echo "${a[@]}e"
        pass  ls [src/*[ab]*
        pass  ls {+1..3}
        pass  ls $(seq 2)$
        pass  f=a\:~/b; echo "$f"
        pass  ls {a\..c}
        ask:unreadable echo "${1:-`echo "{a,b}"`}"
        pass  eval "ls $$> /dev/null"
        pass  f=<(ls); ls "${f##*/}"
        pass  ls ~:a
        pass  unset HOME; echo ~
        pass  set --; u=; ls "$u$@"
        pass  sh -c 'ls [^a]*'
        pass  sh -c 'ls -d .*'
        pass  ls | time wc -l
        deny:line1 c=zap; time c=ls; $c
        "#,
    );
}

#[test]
fn a_folder_is_spelt_as_the_shell_would() {
    World::new("").link("link", "src").check(
        r#"
        pass  cd -P -L link; ls
        pass  env -C src -C .. ls
        pass  cat "$(CDPATH=.; cd src)README.md"
        "#,
    );
}

#[test]
fn words_expand_in_the_shell_s_own_order() {
    world().check(
        r#"
        pass  f=README; cat $f{.md,x}
        deny:line1 echo {$,}{x:-`zap`}
        pass  f=README.md; cat ${f:-{}}
        pass  cat "${@:+README.md}"
        pass  cat ''~/README.md
        pass  declare f={.env,README.md}; cat "$f"
        pass  cat {README.md,$(echo src/lib.rs)}
        ask:secrets.dotenv cat .e{},nv}
        pass  bash -c 'cat a\ {},b}'
        allow echo {},b} a{},{} a{}
        pass  sh -c 'cat < README.*'
        pass  sh -c 'f="README.md "; cat < $f'
        pass  bash --posix -c 'cat < README.*'
        pass  bash -o posix -c 'cat < README.*'
        allow sh -c 'f=README.md; cat < "$f"'
        pass  cat *.md$$
        pass  a+=(b); echo "x${a[@]}"
        pass  u=; f=$u~/README.md; cat "$f"
        deny:line1 c=; c+=${c:=za}; c=${c#za}p; $c
        pass  while ls; do cd ..; done; echo *.md
        pass  grep -e "${LANG[@]}" -e README.md
        pass  u=; grep {$u,-r} README.md
        pass  a=(b c); echo {x,y}"${a[@]}"
        ask:unreadable x=README.md; cat "${x:-"{a,b}"}"
        ask:unreadable echo "`echo "{a,b}"`"
        allow x=README.md; cat "${x:-"{}"}" "$(echo "{a,b}")"
        pass  LANG=$((n = 1)) ls
        allow LANG=$((2 + 1)) ls
        allow f=README; cat ${f}{.md,x}
        allow x=k=~/notes/todo.txt; cat "${x#k=}"
        ask:secrets.ssh x=k:~/.ssh/id_ed25519; cat "${x#k:}"
        deny:line3 echo > src/new.txt; for f in src/n*; do case $f in *) rm "$f";; esac; done
        deny:line1 while true; do sh /tmp/go.sh; echo zap > /tmp/go.sh; done
        "#,
    );
}

#[test]
fn exporting_is_remembered_and_forgotten() {
    world().check(
        r#"
        pass  export GREP_OPTIONS; GREP_OPTIONS=-r; grep a README.md
        ask:code.unknown-program export c=zap; unset c; c=ls; sh -c '$c'
        pass  LANG=a; LANG=b :; LANG=C; sh -c 'echo $LANG'
        allow export LANG=a; LANG=b :; LANG=C; sh -c 'echo $LANG'
        pass  LANG=ls eval 'sh -c "\$LANG"'
        ask:code.unknown-program c=(ls); export c; sh -c '$c'
        "#,
    );
}

#[test]
fn what_dash_would_run_differently_is_not_allowed() {
    world().check(
        r#"
        allow sh -c 'ls src | wc -l'
        allow bash -c '((zap = 1))'
        pass  sh -c '((zap = 1))'
        pass  sh -c '[[ a > README.md ]]'
        pass  sh -c 'ls &> /dev/null zap'
        pass  sh -c "echo \$'\\'; zap; #'"
        pass  sh -c 'f=.env; declare f=README.md; cat $f'
        "#,
    );
}

#[test]
fn a_loop_that_may_start_jobs_without_end_is_not_allowed() {
    world().check(
        r#"
        pass  while true; do sleep 9 & done
        pass  until false; do (sleep 9 &); done
        pass  for ((;;)); do sleep 9 & done
        pass  f() { sleep 9 & }; while f; do :; done
        allow for i in 1 2 3; do sleep 9 & done; wait
        allow sleep 9 & while true; do sleep 1; done
        "#,
    );
}

#[test]
fn globs_are_matched_after_every_substitution() {
    World::new("[[allow]]\nwrite = 'src/**'").check(
        r#"
        pass  echo src/* "$(echo > src/new.rs)"
        allow echo src/* "$(ls 2> /dev/null)"
        allow echo src "$(echo > src/new.rs)"
        "#,
    );
}

#[test]
fn what_only_zsh_does_to_the_shell_s_state_counts() {
    world().check(
        r#"
        deny:line3 cd src && sleep 1 & rm main.rs
        deny:line1 c=ls; c=zap || ls & $c
        allow c=ls; ls && c=zap & $c
        allow cd src && ls & wait; ls
        pass  LANG=/tmp/a; f() { ls; } > $LANG; LANG=/dev/null f
        pass  set -- /tmp/a; f() { ls; } > "$1"; f /dev/null
        allow f() { ls; } > /dev/null; f /tmp/a
        pass  ls {k} > /dev/null
        pass  ls {k} &> /dev/null
        allow ls {k,l} > /dev/null
        pass  f=.env; for 0 in 1; do f=README.md; done; ls $f
        pass  f=README.md; cat "${f///.}"
        pass  cat "$(dirname <(ls))/README.md"
        pass  ((n = 1)); n=README.md; cat $n
        allow n=0; ((n = 1)); n=README.md; cat $n
        allow for ((i = 0; i < 2; i++)); do ls; done; for i in 1 2; do echo $i; done
        pass  a=(b c); a+=d; echo "${a[@]}"
        "#,
    );
}

#[test]
fn bash_expands_the_file_of_a_copied_output_twice() {
    World::new("[[allow]]\nwrite = 'src/**'").check(
        r#"
        allow ls >& src/out
        pass  ls >& "src/'..'/out"
        "#,
    );
}

#[test]
fn what_bash_3_would_run_differently_is_not_allowed_and_can_restrict() {
    world().check("pass  echo \"$(cat <<'END'⏎First 1) then `zap`⏎END⏎)\"");
    world().file("/System/Library/CoreServices/SystemVersion.plist", "").check(
        r#"
        deny:line1 echo "$(cat <<'END'⏎First 1) then `zap`⏎END⏎)"
        pass  echo "$(cat <<'END'⏎First 1) then `other`⏎END⏎)"
        deny:line1 echo "$(case a in a) echo '$(zap)';; esac)"
        deny:line1 echo $(cat <<'END'⏎a)⏎zap⏎END⏎)
        deny:line1 cat <(cat <<'END'⏎a)⏎zap⏎END⏎)
        deny:line1 echo "$(ls # a) `zap`⏎)"
        deny:line1 echo "$(cat <<'END'⏎EN\⏎D⏎zap⏎END⏎)"
        pass  cat "$(cat <<'END'⏎READ\⏎ME.md⏎END⏎)"
        pass  echo "$(cat <<'END'⏎$'\x41'⏎END⏎)"
        pass  x=a; echo ${x:-$(echo })}
        pass  echo "$(cat <<'END'⏎it's⏎END⏎)" "$(cat <<'END'⏎it's⏎END⏎)"
        pass  echo "$(ls |& wc -l)"
        pass  cat $'\u0052EADME.md'
        pass  echo {1..9..2}
        pass  echo {01..10}
        pass  f() { declare -g c=ls; }; f
        deny:line1 c=zap; x=a; : ${x,,}; c=ls⏎$c
        deny:line1 c=zap; : "$(cat <<'END'⏎(see #1)⏎END⏎)"; c=ls⏎$c
        "#,
    );
}

#[test]
fn what_bash_3_runs_alike_or_rejects_is_allowed() {
    world().check(
        r#"
        allow echo "$(cat <<'END'⏎fix(ui): drop `zap` (and "$(zap)")⏎END⏎)"
        allow echo "$(cat <<'END'⏎it's `zap`, and it isn't (Bob's)⏎END⏎)"
        allow echo "$(cat <<'END'⏎## Why⏎Drop `zap` (see #12)⏎END⏎)"⏎ls
        allow echo "$(case a in (a) echo b;; esac)"
        allow echo $(ls # a) `zap`⏎)
        allow ls |& wc -l
        allow ls &>> /dev/null
        allow echo {0..10} $'\x41'
        "#,
    );
}

#[test]
fn a_test_on_known_values_rules_out_a_branch() {
    World::new("").check(
        r#"
        pass  d=; [ -f x ] && d=out; if [ -n "$d" ]; then rm -rf "./$d"; fi
        pass  d=; ls "$(pwd)" && d=out; [[ -n $d && -d $d ]] && rm -rf "./$d"
        pass  d=; ls && d=out; test -z "${d:-}" || rm -rf "./$d"
        pass  d=; ls && d=out; case $d in "") ;; *) rm -rf "./$d";; esac
        pass  for d in . out; do [ "$d" = . ] && continue; rm -rf "$d"; done
        deny:catastrophe.wipe-project d=; ls && d=out; if [ -z "$d" ]; then rm -rf "./$d"; fi
        deny:catastrophe.wipe-project d=; if [ -n $d ]; then rm -rf "./$d"; fi
        deny:catastrophe.wipe-home d=; if [ -n "$d" ]; then rm -rf ~; fi
        deny:catastrophe.wipe-project d=.; [[ $d == ? ]] && rm -rf "$d"
        deny:catastrophe.wipe-project d=; test() { true; }; test -n "$d" && rm -rf "./$d"
        deny:catastrophe.wipe-project d=.; sh -c 'd=.; [ $d == . ] || rm -rf $d'
        pass  d=; [ -n "$d" ] && other
        pass  d=$(mktemp -d); [ "$d" = /tmp/tmp.XXXXXX0 ] || other "$d"
        pass  d=; pwd() { other; }; [ -n "$d" ] && pwd "$d"
        allow for f in README.md src; do if [ "$f" != src ]; then cat "$f"; else echo no; fi; done
        "#,
    );
}

#[test]
fn each_mktemp_makes_another_folder() {
    World::new("").check(
        r#"
        deny:catastrophe.wipe-home a=$(mktemp -d); ln -s ~ $a/x; rm -rf $a/x/
        "#,
    );
    for both in ["a=$(mktemp -d);      b=$(mktemp -d)", "new() { mktemp -d; }; a=$(new); b=$(new)"] {
        let verdict = World::new("").bash(&format!("{both}; ln -s ~ $a/x; rm -rf $b/x/")).verdict;
        assert_ne!(verdict, callvet::internals::model::Verdict::Deny, "{both}");
    }
}

#[test]
fn cd_into_a_new_folder_is_unlikely_to_fail() {
    World::new("").check(
        r#"
        ask:files.unknown-delete mkdir -p /tmp/t; cd /tmp/t; rm -rf *
        ask:files.unknown-delete mkdir -p /tmp/t && cd /tmp/t⏎rm -rf ./*
        ask:files.unknown-delete d=$(mktemp -d); cd "$d"; rm -rf *
        deny:catastrophe.wipe-project mkdir -p /proc/t; cd /proc/t; rm -rf *
        deny:catastrophe.wipe-project mkdir /tmp/t/u; cd /tmp/t/u; rm -rf *
        deny:catastrophe.wipe-project mkdir -p README.md/t; cd README.md/t; rm -rf *
        deny:catastrophe.wipe-project ls || mkdir -p /tmp/t; cd /tmp/t; rm -rf *
        deny:catastrophe.wipe-project mkdir -p /tmp/t; rmdir /tmp/t; cd /tmp/t; rm -rf *
        deny:catastrophe.wipe-home mkdir -p /tmp/t; cd /tmp/t; cd ~; rm -rf *
        "#,
    );
}

#[test]
fn zsh_runs_the_command_after_a_dash() {
    World::new("").check(
        "deny:catastrophe.wipe-home true; - rm -rf ~
         deny:catastrophe.wipe-home noglob - rm -rf ~
         deny:catastrophe.wipe-home builtin - rm -rf ~
         pass  nice - ls
         allow env - ls",
    );
}

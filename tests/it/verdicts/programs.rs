//! Single programs: corners that the kernel oracle found, and where the BSD form reads its words differently.

use crate::support::World;

#[test]
fn what_the_kernel_saw() {
    World::new("").link("docs/key", "/home/user/.ssh/id_ed25519").check(
        "
        pass  gzip -rt docs
        pass  npm --verbose
        allow npm -v
        pass  tree --info README.md
        pass  env LC_ALL=C -v wc -l
        allow env -v LC_ALL=C wc -l
        deny:catastrophe.wipe-system env - rm -rf /
        deny:catastrophe.wipe-system env -u A - B=1 rm -rf /
        deny:catastrophe.wipe-system env A=1 -- rm -rf /
        pass  iconv -t vault/server.key README.md
        allow iconv -f UTF-8 -t ASCII//TRANSLIT README.md
        pass  ln -s . src
        pass  strings -s @.env README.md
        pass  wipefs -an disk.img
        pass  ss -F README.md
        # Git opens these from the repository's top.
        pass  cd src && git interpret-trailers ../notes/todo.txt
        pass  cd src && git blame --contents ../notes/todo.txt main.rs
        pass  cd src && git ls-files -oi -X ../notes/todo.txt
        # git config reads no flag after the key.
        allow git config --get user.name
        allow git config --get-regexp alias x
        pass  git config user.name --global
        pass  git config user.name Robin --get
        ask:git.config-program git config core.pager ./x --get
        # To some programs `-` is a file like any other.
        pass  flock - true
        pass  sort -o - README.md
        allow cat - README.md
        # These scripts take the pattern for a file, or search the working folder.
        ask:secrets.dotenv zstdgrep --include x .env
        pass  bzgrep -R key README.md
        allow zgrep -in key log.gz
        # xmllint reads URLs, and what a document names.
        pass  xmllint a.xml http://example.com/b.xml
        pass  xmllint %2eenv
        pass  xmllint --c14n a.xml
        allow xmllint --format a.xml
        # The last mode counts.
        pass  xz --test --compress README.md
        pass  zstd -t -d a.zst
        allow xz -t a.xz
        # unzip takes a late flag for a member's name.
        pass  unzip a.zip '*' -l
        allow unzip -p a.zip README.md
        # These look a name up, or write to the system's log.
        pass  ss dst build.example.com
        allow ss -ltnp
        pass  lsof -i@build.example.com
        pass  lsof -i @build.example.com
        allow lsof -ti :3000
        pass  hostid
        pass  ifconfig -s eth0 -l
        allow ifconfig eth0
        pass  pidof -o name make
        ",
    );
}

#[test]
fn bsd_tools_read_no_flag_after_an_operand() {
    World::new("").check(
        "
        allow tail README.md -n 5
        allow head -c 1.5k README.md
        pass  tail README.md -n .env
        pass  head README.md -n 1.env
        ask:secrets.dotenv cut README.md -d .env
        ask:secrets.dotenv hexdump README.md -e .env
        allow hexdump -n 16 -e '16/1 \"%02x\"' README.md
        ask:secrets.dotenv fmt README.md --prefix .env
        ask:secrets.dotenv cksum README.md -a .env
        allow shasum -a 256 README.md
        allow bc -e 'scale=2; 1/3'
        pass  uniq README.md -c
        allow uniq -c README.md
        pass  sed 'w out' README.md -e p
        allow sed -n -e p README.md
        pass  date 0101 -j
        allow date -j -f %F 2020-01-01 +%s
        ",
    );
}

#[test]
fn bsd_tools_read_some_flags_differently() {
    World::new("").file(".env", "key=1").check(
        r#"
        pass  awk -e1 'BEGIN { system("make") }'
        pass  awk --assign 'BEGIN { system("make") }' 1
        allow awk -F, -v n=1 '{ print $n }' README.md
        ask:secrets.dotenv grep -d RECURSE key .
        allow grep -d skip key .
        "#,
    );
}

#[test]
fn each_folder_of_tar_applies_to_the_names_after_it() {
    World::new("extends = ['dev']").check(
        "
        ask:secrets.ssh tar cf - -C .. .ssh -C project README.md
        ask:secrets.ssh tar cf - -C .. --add-file=.ssh/id_ed25519 -C project README.md
        ask:files.ssh tar xf a.tar -C ~/.ssh authorized_keys -C /tmp/scratch b
        ask:secrets.ssh names='-C .. .ssh -C project README.md'; tar cf - $names
        allow tar cf - README.md -C src main.rs -C /tmp/scratch a.txt
        allow tar xf a.tar -C /tmp/scratch
        ",
    );
}

#[test]
fn a_search_reaches_a_secret_only_if_its_filters_let_it() {
    World::new("extends = ['dev']").file(".env", "KEY=1").link(".venv/bin/python3", "/etc/hosts").check(
        "
        pass  git grep --no-index KEY
        pass  git grep --untracked --no-exclude-standard -e KEY
        ask:secrets.dotenv git grep --no-index KEY -- '.e*'
        pass  git grep --no-index KEY -- '*nv'
        allow git grep --no-index KEY src
        pass  git add -f .
        pass  git add -fA
        ask:secrets.dotenv git add -f '.en*'
        ask:secrets.dotenv yq -i . .env
        pass  cp -b --suffix=.txt README.md src/main.rs
        pass  mv -b -S .json README.md .claude/settings
        allow git add -f src
        allow git add .
        allow rg -t rust -t py KEY
        ask:secrets.dotenv rg -t rust -t sh KEY
        ask:secrets.dotenv rg -t rust --type-add 'rust:.env' KEY
        ask:secrets.dotenv rg -t rust -g '.*' KEY
        allow git ls-files '*.rs' | xargs wc -l
        allow git ls-files src README.md | xargs wc -l
        pass  git ls-files '*nv' | xargs cat
        pass  git ls-files '.e*' | xargs cat
        ask:secrets.dotenv git ls-files .env | xargs cat
        allow find . -name '*.rs' -exec grep -l main {} +
        pass  find . -name 'python*' -exec grep -l main {} +
        ",
    );
    World::new("").link("src/notes", "/home/user/notes").check("pass grep -R --include='*.txt' KEY src");
}

#[test]
fn only_harmless_settings_of_git_are_allowed() {
    World::new("extends = ['dev']").check(
        "
        allow git -c core.pager=cat -c core.quotePath=false log
        allow git -c user.name=a -c user.email=a@example.com commit -m a
        pass  git -c core.pager=less log
        pass  git -c color.ui=never -c include.path=x log
        pass  git -c pager.log log
        pass  git -c color.ui=$MODE log
        pass  git -c commit.gpgsign=true commit -m a
        ",
    );
}

#[test]
fn a_variable_can_name_the_host_or_the_hook() {
    World::new("extends = ['dev']\n[[allow]]\nhost = '*'")
        .check("ask:code.unknown-program uv run -q https://example.com/raw");
    World::new("[[deny]]\nhost = '*.internal'").file("~/.cargo/bin/callvet", "").check(
        "
        deny:line1 PGHOST=db.internal psql -c 'select 1'
        deny:line1 PIP_INDEX_URL=https://pypi.internal/simple pip install a
        deny:line1 npm_config_registry=https://npm.internal npm install
        pass GOPROXY=direct go get a
        deny:guard.own-files rm \"$(command -v callvet)\"
        deny:guard.own-files chmod -x $(which callvet)
        ask:guard.unguarded-agent XDG_CONFIG_HOME=/tmp/scratch claude -p hello
        ",
    );
}

#[test]
fn what_bsd_reads_differently_is_not_allowed() {
    World::new("extends = ['dev']").link("docs/notes", "/home/user/notes").check(
        "
        pass  cp -r docs /tmp/scratch/docs
        allow cp -a docs /tmp/scratch/docs
        allow cp -r src /tmp/scratch/src
        pass  chmod -RL u+w docs
        pass  touch a -t ../b
        pass  mv README.md -t src .vscode
        allow touch -t 202401010000 a
        allow mkdir out -p
        pass  tar -cf - @old.tar
        ask:secrets.dotenv tar -cf - @.env
        pass  7z a out.7z @list
        pass  pgrep -l -f node
        allow pgrep -f node
        allow pgrep -l node
        pass  ps axE
        pass  sysctl -n ../self/environ
        pass  sysctl hw.ncpu kernel.x=1
        allow sysctl -n hw.ncpu hw.memsize
        allow launchctl list
        pass  launchctl list --unknown
        ",
    );
}

#[test]
fn parallel_is_judged_by_the_commands_that_it_makes() {
    World::new("").check(
        r#"
        pass parallel -j4 -k wc -l ::: README.md src/main.rs
        pass parallel 'convert {} {.}.png' ::: a.jpg b.jpg
        pass parallel echo ::: 'rm -rf /'
        pass git ls-files | parallel wc -l
        pass parallel -n1 -q -I % echo % ::: a b
        pass parallel -a list.txt wc -l :::: more.txt
        ask:secrets.dotenv parallel echo :::: .env
        ask:code.unknown-program parallel :::: jobs.txt
        deny:catastrophe.wipe-system parallel -X rm ::: -rf /
        deny:catastrophe.wipe-system parallel -I % rm -rf % ::: /
        deny:catastrophe.wipe-system parallel rm -rf ::: build /
        deny:catastrophe.wipe-system parallel rm {2} {1} ::: / ::: -rf
        deny:catastrophe.wipe-system parallel rm -rf {//} ::: /etc/hosts
        deny:catastrophe.wipe-system parallel ::: ls 'rm -rf /'
        deny:catastrophe.wipe-system parallel sh -c {} ::: 'rm -rf /'
        deny:catastrophe.wipe-system echo / | parallel rm -rf
        ask:code.unknown-program cat jobs.txt | parallel
        ask:code.unknown-program cat jobs.txt | parallel {}
        ask:code.unknown-program cat jobs.txt | parallel sh -c
        ask:code.unknown-program parallel echo '{= qx(id) =}' ::: a
        ask:code.unknown-program parallel -S build ls ::: a
        "#,
    );
}

#[test]
fn what_does_nothing_is_not_stopped() {
    World::new("").check(
        r#"
        pass eval "$(direnv hook zsh)"
        pass eval "$(starship init bash)"
        pass eval "$(mamba shell hook --shell bash)"
        pass eval "$(micromamba shell hook -s zsh)"
        ask:code.unknown-program eval "$(mamba run cat setup)"
        ask:code.unknown-program eval "$(direnv exec . cat setup)"
        pass tmate --version
        pass bfg --help
        ask:git.rewrite-history bfg --version repo.git
        pass cp -r src ''
        "#,
    );
    assert!(!World::new("").bash("mv '' ''").verdict.stops());
}

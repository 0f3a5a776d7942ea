//! Python, JavaScript, Ruby and Perl.

use super::check;
use crate::format::Role;

#[test]
fn python() {
    check(
        Role::Python,
        &[
            ("import os; os.system('ls -l')", "shell ls -l"),
            ("import subprocess as sp\nsp.run(['git', 'status'], check=True)", "argv git|status"),
            ("from subprocess import (call,\n run as r)\nr('a' ' b', shell=True)", "shell a b"),
            ("from os import *\nsystem('id')", "shell id"),
            ("__import__('os').popen('id').read()", "shell id"),
            ("subprocess.run(shlex.split('a \"b c\"')); subprocess.run('d e'.split())", "argv a|b c, argv d|e"),
            ("subprocess.run('make', shell=True, cwd='a b')", "shell cd 'a b' || exit\nmake"),
            ("subprocess.run(['make'], cwd=d)", "shell cd \"${unknown}\" || exit\nmake"),
            ("subprocess.run(['ls', Path.home() / 'a'])", "shell ls \"$HOME\"/a"),
            ("os.execvp('ls', ['ls', '-l'])", "argv ls|-l"),
            ("shutil.rmtree(os.path.expanduser('~'), ignore_errors=True)", "wipe ~"),
            ("shutil.rmtree('~')", "wipe ./~"),
            ("d = os.environ['HOME']\r\nif x:\r\n  os.remove(os.path.join(d, 'a'))", "delete ~/a"),
            ("d = 'a'; os.unlink(f'{d}/{{b}}' + \"\\x63\")", "delete a/{b}c"),
            ("from pathlib import Path as P\n(P.home() / '.ssh' / 'k').read_text()", "read ~/.ssh/k"),
            (
                "p = pathlib.Path('~/a').expanduser(); p.write_text(p.read_text().replace('a', 'b'))",
                "read ~/a, write ~/a",
            ),
            ("with open('a') as f, open('b', mode='wb') as g: pass", "read a, write b"),
            ("p = 'a'\nopen(p, 'r+')\np = 'b'\nPath(p).open('a')", "read a, write a, write b"),
            ("try: shutil.move('a', dst='b')\nexcept: os.chdir('c')", "move a, write b, cd c"),
            ("print(f'{os.system(\"id\")} {n:#x}'); os.remove('a')", "shell id, delete a"),
            ("exec('import os\\nos.remove(\"a\")')", "delete a"),
            ("db.cursor().execute('DROP TABLE t')", "data-loss"),
            ("c = sqlite3.connect(':memory:'); c.execute('DROP TABLE t')", ""),
            ("open('a.py', 'w').write('''\nos.system('id') ' \"\n''')  # os.remove('b')", "write a.py"),
            ("s = r'\\' os.system(\"id\")'", ""),
            ("os.remove('a' + x); os.remove(x + 'a'); os.remove('a%s' % x); os.remove(f'a{x}')", ""),
            ("os.remove('a' if x else 'b'); os.remove('a'.upper()); open('a', mode); items.remove('a')", ""),
            ("p = '/'\nfor p in found: shutil.rmtree(p)", ""),
            ("p = '/'\ndef clean(p): shutil.rmtree(p)", ""),
            ("p = '/'; p += name; shutil.rmtree(p)", ""),
            ("a, b = '/', 'x'; shutil.rmtree(b)", ""),
            ("f(p='/'); shutil.rmtree(p)", ""),
            ("c = ['git', 'clean', '-f']; c.append('-n'); subprocess.run(c)", ""),
            ("os.chdir(d); shutil.rmtree('.'); os.remove('/a')", "delete /a"),
            ("os.environ['HOME'] = d; shutil.rmtree(Path.home())", ""),
        ],
    );
}

#[test]
fn javascript() {
    check(
        Role::JavaScript,
        &[
            ("require('node:child_process').execSync('ls', {stdio: 'inherit'})", "shell ls"),
            ("const {spawn: s, exec} = require('child_process')\ns('a', ['b']); exec(`c`)", "argv a|b, shell c"),
            ("import * as cp from 'child_process'; cp.spawnSync('a', ['*'], {shell: true})", "shell a *"),
            (
                "import f, {rm as r} from 'fs/promises'\nawait r('a', {recursive: true}); f.unlink('b')",
                "wipe a, delete b",
            ),
            ("const run = util.promisify(require('child_process').exec); await run('id')", "shell id"),
            ("const f = await import('fs'); f.promises\n  .writeFile('a', f.readFileSync('b'))", "read b, write a"),
            ("fs.rmSync(path.join(os.homedir(), '/a'), {\n force: true,\n recursive: true\n})", "wipe ~/a"),
            ("const h = process.env.HOME || '/root'; fs.readFileSync(`${h}/a`)", "read ~/a"),
            ("function f() { if (x) { fs['renameSync']('a', 'b') } }", "move a, write b"),
            (
                "import {$} from 'bun'; await $`ls`; await Bun.$`id`; Bun.spawn(['a', 'b'])",
                "shell ls, shell id, argv a|b",
            ),
            ("await Bun.write('a', await Bun.file('b').text())", "read b, write a"),
            ("new Deno.Command('a', {args: ['b']}); Deno.removeSync('c', {recursive: true})", "argv a|b, wipe c"),
            ("await pool.query('TRUNCATE t')", "data-loss"),
            ("x = /['/]/; y = a / 2; fs.unlinkSync('a') // '", "delete a"),
            ("s = `fs.rmSync('a') ${'`'}`; /* execSync('id') */ /execSync('id')/.exec('rm a')", ""),
            ("const p = '/'; all.forEach(p => fs.rmSync(p)); fs.rmSync(`a${x}`); spawnSync('rm', names)", ""),
        ],
    );
}

#[test]
fn ruby() {
    check(
        Role::Ruby,
        &[
            ("system 'ls -l' if x", "shell ls -l"),
            ("system('a', 'b'); system(*%w[c d])", "argv a|b, argv c|d"),
            ("puts `id`, %x(echo (a))", "shell id, shell echo (a)"),
            ("require 'fileutils'; FileUtils.rm_rf ['a', Dir.home]", "wipe a, wipe ~"),
            ("FileUtils.rm_rf(\"#{ENV['HOME']}/a\"); File.delete 'b', 'c'", "wipe ~/a, delete b, delete c"),
            ("File.open(File.expand_path('~/a'), 'w') { |f| f << File.read('b') }", "write ~/a, read b"),
            ("Pathname.new('a').rmtree", "wipe a"),
            ("File.write('a', <<~CODE)\n  system('id') '\n  CODE\nsystem 'ls'", "write a, shell ls"),
            ("puts 'system(\"id\")', %q(`id`) # `id`\n=begin\n`id`\n=end\nx =~ /`id`/; $'; ?`", ""),
            ("system \"rm #{x}\"; FileUtils.rm_rf('a', noop: true); system 'a' * 2", ""),
        ],
    );
}

#[test]
fn perl() {
    check(
        Role::Perl,
        &[
            ("system 'ls -l' or die; exec('a', 'b')", "shell ls -l, argv a|b"),
            ("print `id`, qx{ls}; system qw(a b)", "shell id, shell ls, argv a|b"),
            ("my $d = 'a'; unlink \"$d/b\", $d . '/c'", "delete a/b, delete a/c"),
            (
                "use File::Path qw(rmtree); rmtree(\"$ENV{HOME}/a\"); File::Path::remove_tree($ENV{'HOME'})",
                "wipe ~/a, wipe ~",
            ),
            (
                "open(my $f, '<:raw', 'a'); open F, '>>b'; open(P, 'ls |'); open my $p, '-|', 'id'",
                "read a, write b, shell ls, shell id",
            ),
            ("if ($x) { rename 'a', 'b' } unlink 'c'", "move a, write b, delete c"),
            ("sub f ($) { $h{a} //= 1 } unlink 'a'", "delete a"),
            ("s/a/`id`/e", "shell id"),
            ("$n = $#a / 2; $h{s} = -s $f; unlink 'a'", "delete a"),
            ("s/`id`/system('id')/g; s{'} {`id`}; tr/`/'/; print if /`id`/; split /`/; m#`id`#", ""),
            ("print <<'END';\n`id`\nEND\nprint q(`id`); # `id`\n__END__\n`id`", ""),
            ("unlink \"a$x\"; system \"rm @ARGV\"; unlink for @ARGV", ""),
        ],
    );
}

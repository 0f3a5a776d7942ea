//! The library calls that the reader knows, as tables.

use super::Language::{self, JavaScript, Perl, Python, Ruby};
use super::value::Value;
use crate::format::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CallKind {
    /// Runs its first argument: a string as shell code, or a list of words.
    Run,
    /// Runs a lone string as shell code, and several as words.
    System,
    /// Runs a program with a list of arguments.
    Spawn,
    /// Runs the words after its first argument, as `os.execvp` does.
    Replace,
    /// Runs code in the same language.
    Eval,
    /// Deletes its first argument, and the tree below it under the option `recursive`.
    Delete,
    DeleteTree,
    /// Deletes each argument.
    DeleteEach,
    DeleteEachTree,
    Move,
    Copy,
    Read,
    Write,
    Overwrite,
    /// Reads or writes by its mode.
    Open,
    PerlOpen,
    ChangeFolder,
    /// Joins paths. An absolute one starts afresh.
    Resolve,
    /// Joins paths end to end.
    Join,
    /// As `Resolve`, giving an object.
    NewPath,
    ExpandHome,
    Home,
    HomePath,
    CurrentFolder,
    /// Gives an environment variable.
    Variable,
    /// Gives its argument, near enough.
    Same,
    ToText,
    SplitWords,
    Import,
    /// Gives text that is decoded or downloaded.
    Fetch,
    /// Sends a request to a URL or a host, and gives what it downloads.
    Request,
    /// Opens a socket to a host.
    Connect,
}

use CallKind::*;

/// An owner, the names of its members separated by spaces, and what they do.
pub(super) type Table = &'static [(&'static str, &'static str, CallKind)];

const PYTHON: Table = &[
    ("", "open", Open),
    ("", "exec eval", Eval),
    ("", "str", ToText),
    ("", "__import__", Import),
    ("", "Path", NewPath),
    ("Path", "home", HomePath),
    ("Path", "cwd", NewPath),
    ("sqlalchemy", "text", Same),
    ("importlib", "import_module", Import),
    ("os", "system popen", Run),
    ("os", "execv execvp execl execlp", Replace),
    ("os", "remove unlink rmdir removedirs", Delete),
    ("os", "rename renames replace", Move),
    ("os", "truncate chmod", Write),
    ("os", "chdir", ChangeFolder),
    ("os", "getcwd", CurrentFolder),
    ("os", "getenv", Variable),
    ("os", "fspath", ToText),
    ("os.environ", "get", Variable),
    ("os.path", "join", Resolve),
    ("os.path", "expanduser", ExpandHome),
    ("os.path", "abspath realpath normpath", ToText),
    ("subprocess", "run call check_call check_output Popen getoutput getstatusoutput", Run),
    ("asyncio", "create_subprocess_shell create_subprocess_exec", System),
    ("pty", "spawn", Run),
    ("shlex", "split", SplitWords),
    ("shutil", "rmtree", DeleteTree),
    ("shutil", "move", Move),
    ("shutil", "copy copy2 copyfile copytree", Copy),
    ("io", "open", Open),
    ("codecs", "open", Open),
    ("codecs", "decode", Fetch),
    ("base64", "b64decode b32decode b16decode b85decode a85decode urlsafe_b64decode decodebytes", Fetch),
    ("binascii", "unhexlify a2b_base64", Fetch),
    ("bytes", "fromhex", Fetch),
    ("zlib", "decompress", Fetch),
    ("marshal", "loads", Fetch),
    ("urllib.request", "urlopen urlretrieve Request", Request),
    ("urllib2", "urlopen Request", Request),
    ("requests", "get post put patch delete head options request", Request),
    ("httpx", "get post put patch delete head options request stream Client AsyncClient", Request),
    ("http.client", "HTTPConnection HTTPSConnection", Request),
    ("smtplib", "SMTP SMTP_SSL", Request),
    ("ftplib", "FTP FTP_TLS", Request),
    ("socket", "socket create_connection", Connect),
];

/// Each name also stands for its form that ends in `Sync`.
pub(super) const JAVASCRIPT: Table = &[
    ("", "require import", Import),
    ("", "eval Function", Eval),
    ("vm", "runInThisContext runInNewContext", Eval),
    ("", "atob", Fetch),
    ("", "fetch Request WebSocket EventSource axios got node-fetch", Request),
    ("", "URL", Same),
    ("http", "get request", Request),
    ("https", "get request", Request),
    ("http2", "connect", Request),
    ("tls", "connect", Connect),
    ("Buffer", "from", Fetch),
    ("net", "Socket connect createConnection", Connect),
    ("", "String", ToText),
    ("", "$", Run),
    ("child_process", "exec", Run),
    ("child_process", "spawn execFile", Spawn),
    ("fs", "rm rmdir unlink", Delete),
    ("fs", "remove emptyDir", DeleteTree),
    ("fs", "rename move", Move),
    ("fs", "copyFile cp copy", Copy),
    ("fs", "readFile createReadStream", Read),
    ("fs", "appendFile createWriteStream chmod", Write),
    ("fs", "writeFile truncate outputFile", Overwrite),
    ("fs", "open", Open),
    ("rimraf", "sync rimraf", DeleteTree),
    ("", "rimraf", DeleteTree),
    ("path", "join", Join),
    ("path", "resolve", Resolve),
    ("path", "normalize", Same),
    ("os", "homedir", Home),
    ("util", "promisify", Same),
    ("process", "chdir", ChangeFolder),
    ("process", "cwd", CurrentFolder),
    ("Bun", "$ spawn", Run),
    ("Bun", "file", NewPath),
    ("Bun", "write", Overwrite),
    ("Deno", "run", Run),
    ("Deno", "Command", Spawn),
    ("Deno", "remove", Delete),
    ("Deno", "rename", Move),
    ("Deno", "copyFile", Copy),
    ("Deno", "readFile readTextFile", Read),
    ("Deno", "writeFile writeTextFile create truncate", Overwrite),
    ("Deno", "chdir", ChangeFolder),
    ("Deno", "cwd", CurrentFolder),
    ("Deno.env", "get", Variable),
];

const RUBY: Table = &[
    ("", "system exec spawn", System),
    ("", "eval", Eval),
    ("", "open", Open),
    ("", "Pathname", NewPath),
    ("Pathname", "new", NewPath),
    ("Kernel", "system exec spawn", System),
    ("Process", "spawn exec", System),
    ("Open3", "capture2 capture2e capture3 popen2 popen2e popen3", System),
    ("IO", "popen", Run),
    ("IO", "read readlines binread foreach", Read),
    ("IO", "write binwrite", Overwrite),
    ("File", "read readlines binread foreach", Read),
    ("File", "write binwrite truncate", Overwrite),
    ("File", "open new", Open),
    ("File", "delete unlink", DeleteEach),
    ("File", "rename", Move),
    ("File", "join", Join),
    ("File", "expand_path", ExpandHome),
    ("FileUtils", "rm rm_f remove remove_file rmdir safe_unlink", DeleteEach),
    ("FileUtils", "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure", DeleteEachTree),
    ("FileUtils", "mv move", Move),
    ("FileUtils", "cp cp_r copy copy_file", Copy),
    ("FileUtils", "touch", Write),
    ("FileUtils", "cd chdir", ChangeFolder),
    ("Dir", "rmdir delete unlink", Delete),
    ("Dir", "chdir", ChangeFolder),
    ("Dir", "home", Home),
    ("Dir", "pwd getwd", CurrentFolder),
    ("ENV", "fetch", Variable),
    ("", "sprintf", Same),
    ("Base64", "decode64 strict_decode64 urlsafe_decode64", Fetch),
    ("Net.HTTP", "get get_response get_print post post_form start new", Request),
    ("URI", "open", Request),
    ("URI", "parse", Same),
    ("", "URI", Same),
    ("TCPSocket", "new open", Connect),
];

const PERL: Table = &[
    ("", "system exec readpipe", System),
    ("", "eval", Eval),
    ("", "open", PerlOpen),
    ("", "unlink rmdir", DeleteEach),
    ("", "rmtree remove_tree", DeleteEachTree),
    ("", "rename move", Move),
    ("", "copy", Copy),
    ("", "truncate write_file", Write),
    ("", "read_file", Read),
    ("", "chdir", ChangeFolder),
    ("File.Path", "rmtree remove_tree", DeleteEachTree),
    ("File.Copy", "move mv", Move),
    ("File.Copy", "copy cp", Copy),
    ("File.Spec", "catfile catdir", Join),
    ("", "decode_base64 pack", Fetch),
    ("MIME.Base64", "decode_base64 decode", Fetch),
    ("", "get getprint getstore head mirror", Request),
    ("", "socket", Connect),
    ("IO.Socket.INET", "new", Connect),
];

const PHP: Table = &[
    ("", "system exec shell_exec passthru popen proc_open", Run),
    ("", "eval", Eval),
    ("", "unlink rmdir", Delete),
    ("", "rename", Move),
    ("", "copy", Copy),
    ("", "file_get_contents readfile file parse_ini_file", Read),
    ("", "file_put_contents chmod", Write),
    ("", "fopen", Open),
    ("", "chdir", ChangeFolder),
    ("", "getenv", Variable),
    ("", "base64_decode hex2bin gzinflate str_rot13 curl_exec", Fetch),
    ("", "curl_init curl_setopt get_headers", Request),
    ("", "fsockopen stream_socket_client", Connect),
];

const LUA: Table = &[
    ("os", "execute", Run),
    ("os", "remove", Delete),
    ("os", "rename", Move),
    ("os", "getenv", Variable),
    ("io", "popen", Run),
    ("io", "open", Open),
    ("io", "lines", Read),
    ("", "require", Import),
    ("socket", "tcp connect", Connect),
];

const R: Table = &[
    ("", "system", Run),
    ("", "unlink", Delete),
    ("file", "remove", DeleteEach),
    ("", "readLines", Read),
    ("", "setwd", ChangeFolder),
    ("download", "file", Request),
];

/// The methods of path objects in any of the languages. The object is their first argument.
const PATH_METHODS: &[(&str, CallKind)] = &[
    ("unlink rmdir delete", Delete),
    ("rmtree", DeleteTree),
    ("rename replace", Move),
    ("read_text read_bytes read readlines text json bytes arrayBuffer", Read),
    ("write touch chmod", Write),
    ("write_text write_bytes", Overwrite),
    ("open", Open),
    ("joinpath join", NewPath),
    ("expanduser expand_path", ExpandHome),
    ("resolve absolute realpath", Same),
    ("as_posix to_s", ToText),
];

/// The syntax by which a language is read, and its library.
pub(super) fn of(role: Role) -> (Language, Table) {
    match role {
        // The MongoDB shell is Node with a `db`.
        Role::JavaScript | Role::Mongo => (JavaScript, JAVASCRIPT),
        Role::Ruby => (Ruby, RUBY),
        Role::Perl => (Perl, PERL),
        Role::Php => (Perl, PHP),
        Role::Lua => (Python, LUA),
        Role::R => (Python, R),
        _ => (Python, PYTHON),
    }
}

fn holds(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub(super) fn function(table: Table, name: &str) -> Option<CallKind> {
    let name = name.strip_suffix("Sync").unwrap_or(name);
    let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
    table.iter().find(|(known, members, _)| *known == owner && holds(members, member)).map(|row| row.2)
}

pub(super) fn path_method(name: &str) -> Option<CallKind> {
    PATH_METHODS.iter().find(|(names, _)| holds(names, name)).map(|row| row.1)
}

pub(super) fn members(table: Table, owner: &str) -> impl Iterator<Item = &'static str> {
    table.iter().filter(move |row| row.0 == owner).flat_map(|row| row.1.split(' '))
}

/// The name that the tables use for something that has several.
fn usual_name(name: &str) -> &str {
    match name {
        "fs.promises" | "fs/promises" | "fs-extra" | "fs.default" => "fs",
        "child_process.default" => "child_process",
        "execSync" => "child_process.exec",
        "spawnSync" | "execFileSync" => "child_process.spawn",
        "path.posix" => "path",
        "bun" => "Bun",
        "zx.$" => "$",
        "pathlib.Path" | "pathlib.PosixPath" => "Path",
        _ => ["builtins.", "CORE.", "globalThis."].iter().find_map(|owner| name.strip_prefix(owner)).unwrap_or(name),
    }
}

/// What importing `name` gives.
pub(super) fn module(name: &str) -> Value {
    named(name.strip_prefix("node:").unwrap_or(name))
}

/// The value of a dotted name that the code did not define. No library call has a long one.
pub(super) fn named(name: &str) -> Value {
    const MAX_NAME_BYTES: usize = 80;
    if name.len() <= MAX_NAME_BYTES { Value::Name(usual_name(name).into()) } else { Value::Unknown }
}

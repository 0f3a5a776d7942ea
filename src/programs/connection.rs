//! The servers in a database client's connection string.

use percent_encoding::percent_decode_str;

use crate::model::Text;
use crate::text::lists;
use crate::text::url::UrlParts;

/// Each address in a URL, in pairs like libpq's `host=a port=1` or ODBC's `Server=a;`, or in `user/password@host`.
/// A bare word is a database's name.
pub fn connection_servers(connection: &Text) -> Vec<Text> {
    const UNKNOWN: &str = "\0";
    let written = connection.fill(|_| UNKNOWN);
    let url = UrlParts::new(&written);
    let (authority, pairs) = match url.scheme {
        Some(_) => {
            let (authority, properties) = url.authority.split_once(';').unwrap_or((url.authority, ""));
            (authority, [properties.into(), percent_decode_str(url.query).decode_utf8_lossy()].join(";"))
        }
        None if written.contains('=') => ("", written.to_string()),
        None if written.starts_with(UNKNOWN) => return vec![Text::any()],
        None => (written.rsplit_once('@').map_or("", |(_, place)| place.trim_start_matches('/')), String::new()),
    };
    // A path is a local socket.
    let is_server = |place: &&str| !place.is_empty() && !place.starts_with(['/', ':']) && !place.starts_with("%2F");
    let authority = authority.rsplit('@').next().unwrap_or_default();
    let servers = authority.split(',').chain(host_values(&pairs).flat_map(server_list)).filter(is_server);
    servers.map(|server| if server.contains(UNKNOWN) { Text::any() } else { server.into() }).collect()
}

fn host_values(pairs: &str) -> impl Iterator<Item = &str> {
    let is_separator = |letter: char| letter.is_whitespace() || ";&()'\"".contains(letter);
    let sides = || pairs.split('=').map(move |side| side.trim_matches(is_separator).split(is_separator));
    sides().zip(sides().skip(1)).filter_map(|(mut before, mut after)| {
        let key = before.next_back()?.to_ascii_lowercase();
        lists::CONNECTION_HOST_KEYS.has(&key).then(|| after.next())?
    })
}

/// The servers in `a,b`, or in SQL Server's `tcp:a\instance,1433`.
pub fn server_list(list: &str) -> impl Iterator<Item = &str> {
    let servers = list.strip_prefix("tcp:").filter(|rest| !rest.starts_with('/')).unwrap_or(list).split(',');
    servers.filter(|server| server.parse::<u16>().is_err()).filter_map(|server| server.split('\\').next())
}

//! Host rules: every spelling of a host, and each place where a command can name one.

use crate::support::World;

fn denying(hosts: &str) -> World {
    World::new(&format!("extends = ['dev']\n[[deny]]\nhost = {hosts}"))
}

#[test]
fn both_sides_are_compared_in_canonical_form() {
    denying(
        "['2001:DB8:0:0:0:0:0:7', '[::ffff:192.0.2.7]', '0xc0.0.2.8', '*.bücher.test', 'xn--caf-dma.test', 'no.test']",
    )
    .check(
        r"
            deny:line2 curl 'http://[2001:db8::7]:8080/'
            deny:line2 ssh 2001:db8::0:7 uptime
            deny:line2 curl 'http://[2001:db8::7%25eth0]/'
            deny:line2 curl http://192.0.2.7
            deny:line2 curl http://3221225991/
            deny:line2 curl http://0300.0.2.7/
            deny:line2 curl http://0xc0.0.519/
            deny:line2 curl 'http://[::ffff:c000:208]/'
            deny:line2 curl https://www.xn--bcher-kva.test/
            deny:line2 curl https://CAFÉ.test./
            deny:line2 curl https://n%6f.test/
            deny:line2 curl https://ｎｏ。test/
            deny:line2 curl 'https://ok.test\@no.test/'
            deny:line2 curl 'https://no.test\@ok.test/'
            deny:line2 curl https://a@b@no.test/
            deny:line2 curl http:/no.test/
            deny:line2 scp README.md no.test:a@b
            pass curl https://no.test@ok.test/no.test
            pass curl https://münchen.test/
            ",
    );
}

#[test]
fn a_spelling_that_clients_read_differently_is_not_allowed() {
    World::new("allow = [{ effect = 'network' }, { host = ['127.0.0.1', 'café.test', 'faß.test', 'ok.test'] }]").check(
        r"
        allow curl http://127.0.0.1/
        allow curl https://café.test/
        pass  curl http://0177.0.0.1/
        pass  curl https://faß.test/
        pass  curl 'https://ok.test\@other.test/'
        pass  curl https://ok.test:1,other.test/
        ",
    );
}

#[test]
fn connection_strings_and_modules_name_hosts() {
    denying("'no.test'").check(
        r#"
        deny:line2 psql "dbname=shop host = 'no.test' port=5432"
        deny:line2 psql -h ok.test -d host=ok.test,no.test
        deny:line2 pg_dump 'postgresql:///shop?sslmode=require&host=no.test'
        deny:line2 mongosh mongodb://a:b@ok.test:1,no.test:2/shop
        deny:line2 mongosh no.test/shop
        deny:line2 redis-cli -u redis://no.test ping
        deny:line2 sqlcmd -S tcp:no.test,1433
        deny:line2 usql 'Server=no.test;Database=shop'
        deny:line2 sqlplus robin/secret@//no.test:1521/shop
        deny:line2 kafka-topics --list --bootstrap-server ok.test:9092,no.test:9092
        deny:line2 DATABASE_URL=postgres://no.test/shop cargo test
        pass psql shop -c "select 'host=no.test'"
        pass psql 'host=/run/postgresql dbname=no.test'
        deny:line2 go get -u no.test/lib@v1
        deny:line2 go install no.test/cmd/tool@latest
        deny:line2 go run no.test/tool@v2
        pass go get ok.test/no.test ./...
        "#,
    );
}

#[test]
fn tunnels_sockets_and_replica_sets_name_hosts() {
    denying("['no.test', '2001:db8::7']").check(
        r#"
        deny:line2 ssh -L 8080:no.test:80 ok.test
        deny:line2 ssh -N -R 'localhost:80:[2001:db8::7]:80' ok.test
        deny:line2 ssh -L "$PORT:no.test:80" ok.test
        pass ssh -L 8080:localhost:80 -L 81:/run/no.test ok.test
        deny:line2 socat - TCP4:no.test:80,crlf
        deny:line2 socat tcp-listen:80,fork PROXY:ok.test:no.test:80
        pass socat - OPEN:no.test
        deny:line2 mongosh --host rs0/ok.test:1,no.test:2
        deny:line2 mongorestore -h rs0/no.test
        deny:line2 mosh robin@no.test
        deny:line2 grpcurl -plaintext no.test:443 list
        deny:line2 lynx -dump https://no.test/a
        pass nmap -p 80 ok.test
        "#,
    );
}

#[test]
fn inline_code_names_hosts() {
    denying("'no.test'").check(
        r#"
        deny:line2 node -e 'fetch(`https://no.test/items/${id}`)'
        deny:line2 node -e 'require("https").get({ hostname: "no.test" })'
        deny:line2 node -e 'require("net").connect(80, "no.test")'
        deny:line2 python3 -c 'from urllib.request import urlopen; urlopen("https://no.test")'
        deny:line2 python3 -c 'import requests; requests.Session().put("https://no.test/a")'
        deny:line2 python3 -c 'import socket; s = socket.socket(); s.connect(("no.test", 80))'
        deny:line2 ruby -e 'Net::HTTP.get(URI("https://no.test/"))'
        deny:line2 perl -MLWP::Simple -e 'getprint "https://no.test/"'
        deny:line2 php -r 'echo file_get_contents("https://no.test/");'
        pass node -e 'console.log("https://no.test/")'
        pass python3 -c 'import requests; requests.post("https://ok.test", "https://no.test")'
        "#,
    );
}

#[test]
fn a_query_of_another_server_needs_its_own_allow() {
    World::new("extends = ['dev']\n[[allow]]\nhost = 'forge.test'").check(
        r#"
        allow gh pr list -R acme/shop
        allow gh pr list -R github.com/acme/shop
        allow gh pr view https://github.com/acme/shop/pull/1
        allow gh pr list -R forge.test/acme/shop
        allow gh search issues https://other.test/a
        allow glab mr list -R acme/web/shop
        pass  gh issue list --repo=intranet/acme/shop
        pass  gh pr view https://other.test/acme/shop/pull/1
        pass  gh repo view git@other.test:acme/shop
        pass  GH_REPO=other.test/acme/shop gh run list
        pass  GH_HOST=other.test gh run list
        pass  gh pr list -R "acme/$NAME"
        pass  gh auth status -h other.test
        pass  glab mr view -R other.test/acme/shop 1
        allow docker compose -f compose.yaml ps
        pass  docker compose -f oci://other.test/app ps
        pass  docker -H tcp://other.test ps
        pass  kubectl --server https://other.test get pods
        pass  minikube --log_file=/etc/motd status
        "#,
    );
}

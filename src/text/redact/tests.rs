use serde_json::json;

/// Each secret stands between `«` and `»`. `¦` keeps made-up tokens from alarming secret scanners.
const CASES: &str = r#"
    echo «gh¦p_0123456789abcdefghijABCDEFGHIJ012345» | gh auth login --with-token
    use «sk¦-ant-api03-Zm9vYmFyMDEyMzQ1Njc4OQ-x». Then «AK¦IA0123456789ABCDEF»
    x -t«gl¦pat-0123456789abcdefghij» «ey¦JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»
    git clone https://bob:«p@ss»@example.com/a.git https://«0123456789abcdef0123»@example.com
    psql postgres://app:«a/b»@db/main redis://:«x»@cache
    curl https://hooks.slack.com/services/«T0/B0/abc»; ls
    curl 'https://example.com/?a=1&access_token=«abc»&b=2'
    curl -H 'Authorization: Bearer «abc.def»' -H "X-Api-Key: «k 1»" -H 'Cookie: «a=1; b=2»' x
    curl -u «bob:pw» x; curl -su «bob:pw» x; curl --user=«bob:pw» x; curl -u'«bob:p w»' x; sort -u names
    curl -d '{"password": "«a \" b»", "user": "bob"}' -d "{\"apiKey\":\"«abc»\"}"
    PGPASSWORD=«é1» DB_PASS='«a b»' STRIPE_KEY="«x»" AWS_SECRET_ACCESS_KEY=«a/b+c» make
    docker run -e "API_TOKEN=«a b»" -p 80:80 app
    tool --password «hunter2» --api-key=«abc» --client-secret '«a b»' --verbose
    mysql -uroot -p«hunter2» shop && mkdir -p out
    sshpass -p «pw» ssh host; docker login -u bob -p «pw»; redis-cli -a «pw» ping
    aws configure set aws_secret_access_key «abc»; gh secret set NAME --body «abc»
    psql -c "alter user a password '«x y»'"; mysql -e "create user a identified by '«x»'"
    psql -c "ALTER ROLE a WITH ENCRYPTED PASSWORD '«it''s»' VALID UNTIL 'infinity'"; psql -c "alter role a password E'«x»'"
    psql -c 'ALTER ROLE a PASSWORD '\''«x y»'\'''; psql -c 'ALTER ROLE a PASSWORD '"'"'«x»'"'"';'
    ALTER ROLE a PASSWORD⏎'«x»'; ALTER ROLE a PASSWORD $$«x»$$; CREATE LOGIN a WITH PASSWORD = «N»'«x»'
    mysql -e 'CREATE USER a IDENTIFIED WITH caching_sha2_password BY "«x»"'; ALTER USER a IDENTIFIED BY «tiger»;
    SET PASSWORD FOR 'a'@'%' = '«x»'; UPDATE user SET p = PASSWORD('«x»'); GRANT ALL TO a IDENTIFIED BY PASSWORD '«x»'
    redis-cli AUTH «pw» 2>&1; redis-cli -h db auth «bob» '«p w»' && echo "AUTH «pw»" | redis-cli
    mongosh --eval 'db.auth(«"bob", "p)w"»); db.changeUserPassword(«"bob","pw"»); app.auth(user); a.login()'
    redis-cli CONFIG SET requirepass «pw»; redis-server --masterauth «pw»; redis-cli ACL SETUSER a on '>«pw»'
    sshpass -p «pw» ssh host redis-cli -a «pw»; curl -fsSLu «a:b» -H 'X-Auth-Key: «k»' x; keytool -storepass «pw»
    git clone https://«a1b2c3d4e5»@example.com/a https://«abc»:«x-oauth-basic»@example.com/a
    curl 'https://example.com/v1?key=«abc»&page=2&t=«a1b2c3d4e5f6a7b8c9d0e1»' https://example.com/cb#code=«abc»
    curl https://chat.example.com/hooks/«x7k2m9q4w1» https://example.com/v2/«aB3dE6gH9jK2mN5pQ8sT1vW4»/send
    curl https://example.com/a/commit/0123456789abcdef0123456789abcdef01234567?page=2#readme; gh auth status
    grep "password" src; grep -r "reset password" src; grep AUTH redis.conf
    echo -n «pw» | docker login --password-stdin; sudo -S ls <<< '«p w»'; echo done | cat
    mysqladmin password «pw»; htpasswd -b file bob «pw»; sqlplus -s scott/«pw»@db; redis-cli -u redis://«pw»@db
    password: «abc»⏎token = "«abc»"⏎env["API_KEY"] = '«abc»'
    echo '-----BEGIN RSA PRIV¦ATE KEY-----«⏎MIIB+/=⏎»-----END RSA PRIVATE KEY-----' > k
    echo '-----BEGIN PRIV¦ATE KEY-----«⏎MIIB»'; rm x
    TOKEN="«a»$(cat file)" TOKEN=$(rm x) TOKEN=$OTHER TOKEN= make
    curl -H "Authorization: Bearer $TOKEN" https://bob:$PW@example.com http://localhost:4873/@scope/name
    git commit -m 'Check the token before the password' && git checkout 0123456789abcdef0123456789abcdef01234567
    mysql -p shop; sort --key=2 --max-tokens 5 --password-stdin --no-password x; ssh://git@example.com/a
    pip install sk-learn-is-a-long-package-name; grep "token=" src; use auth::token::Kind; a.token == b
"#;

#[test]
fn secrets_go_and_the_rest_stays() {
    for case in CASES.lines().map(|line| line.trim().replace('⏎', "\n").replace('¦', "")) {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(at, part)| if at % 2 == 1 { super::MARK } else { part }).collect();
        assert_eq!(super::text(&case.replace(['«', '»'], "")), expected);
        assert_eq!(super::text(&expected), expected);
    }
}

#[test]
fn fields_are_redacted_by_name_and_by_content() {
    let given = json!({ "apiKey": 12, "auth": { "a": "b" }, "list": ["TOKEN=x"], "useToken": true, "path": "a" });
    let clean =
        json!({ "apiKey": "REDACTED", "auth": "REDACTED", "list": ["TOKEN=REDACTED"], "useToken": true, "path": "a" });
    assert_eq!(super::json(&given), clean);
}

#[test]
fn a_secret_is_found_beside_its_name() {
    let given = json!({ "args": ["--password", "a b", "c"], "env": [{ "name": "API_KEY", "value": "x" }] });
    let clean = json!({ "args": ["--password", "REDACTED", "c"], "env": [{ "name": "API_KEY", "value": "REDACTED" }] });
    assert_eq!(super::json(&given), clean);
    assert_eq!(super::excerpt("`hunter2` is no flag", "tool --token hunter2"), "`REDACTED` is no flag");
}

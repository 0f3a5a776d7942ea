//! SQL and MongoDB statements.

use super::check;
use crate::format::Role;

#[test]
fn statements_that_lose_data() {
    let statements = [
        "drop table t",
        "DROP/**/DATABASE IF EXISTS d",
        "select 1; drop schema s cascade",
        "DROP TYPE t CASCADE",
        "TRUNCATE t",
        "truncate table \"t\"",
        "DELETE FROM t",
        "delete from t -- where id = 1",
        "delete from t where 1=1",
        "DELETE FROM t WHERE (true) RETURNING *",
        "delete from t where id = 1 or 'a' = 'a'",
        "delete from t where 2 > 1",
        "UPDATE t SET a = (SELECT b FROM u WHERE c = 1)",
        "update t set a = 'where'",
        "ALTER TABLE t DROP COLUMN c",
        "alter table t add a int, drop b",
        "WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d WHERE a = 1",
        "with a as (select 1) delete from t",
        "EXPLAIN ANALYZE DELETE FROM t",
        "explain (analyze, buffers) update t set a = 1",
        "DO $x$ BEGIN DELETE FROM t; END $x$",
        "do $$ begin execute 'truncate t'; end $$",
        "select 'a\\'; drop table t; -- '",
        "select 'a\\''; drop table t; -- '",
        "select E'\\'', '\\'; drop table t",
        "select $$'$$; drop table t",
        "select 1 # '\n; drop table t",
        "select [']; drop table t",
        "select `'`; drop table t",
        "/*!50000 drop table t */",
        "/* /* */ ' */ drop table t",
        "select 1--1; drop table t",
        "select 1\\G truncate t",
        "\\c d\ntruncate t",
        "delimiter //\ncreate table a (b int)// truncate t//",
        ".mode csv\ndelete from t",
        "\u{feff}TRUNCATE t;\r\n",
    ];
    check(Role::Sql, &statements.map(|statement| (statement, "data-loss")));
}

#[test]
fn statements_that_lose_nothing() {
    let statements = [
        "",
        "select 'drop table t; delete from t'",
        "select \"drop\" from t -- ; drop table t",
        "/* drop table t; */ select 1",
        "select $$drop table t$$",
        "DELETE FROM t WHERE id = 1",
        "delete from t where 1=1 and (a = 2 or b)",
        "delete from t where 1 = 0",
        "update t set a = 1 where b in (select 1)",
        "EXPLAIN DELETE FROM t",
        "explain (analyze false) delete from t",
        "select truncate(1.5, 0)",
        "select * from t for update",
        "drop index i",
        "drop view v",
        "alter table t drop constraint c, alter a drop not null",
        "grant delete, truncate on t to u",
        "create table t (a int references u on delete cascade on update set null)",
        "insert into t values (1) on conflict (a) do update set b = 1",
        "insert into t values (1) on duplicate key update b = 1",
        "merge into t using u on a = b when matched then update set c = 1",
        "create trigger g after insert on t begin select 1; delete from u; end;",
        "create function f() returns void as $$ begin null; truncate t; end $$ language plpgsql",
        "\\dt+ a.*",
        ".schema t",
        ".output stdout",
        "\\copy t to stdout",
    ];
    check(Role::Sql, &statements.map(|statement| (statement, "")));
}

#[test]
fn files_and_commands() {
    check(
        Role::Sql,
        &[
            ("\\! ls; id", "shell ls; id"),
            ("select 1 \\! id", "shell id"),
            ("\\!", "unknown-program"),
            (".shell ls -l", "shell ls -l"),
            (".sy id", "shell id"),
            ("system id", "shell id"),
            ("\\set a `id`", "shell id"),
            ("\\o ~/out", "write ~/out"),
            ("select 1 \\g | wc -l", "shell wc -l"),
            (".once 'a b'", "write a b"),
            (".read in.sql", "read in.sql"),
            (".import --csv in.csv t", "read in.csv"),
            ("source in.sql;", "read in.sql"),
            ("\\copy (select a from t) to 'out.csv' csv", "write out.csv"),
            ("\\copy t from in.csv", "read in.csv"),
            ("\\copy t to program 'gzip > a'", "shell gzip > a"),
            ("copy t from program 'id'", "shell id"),
            ("select 1 into outfile '/tmp/a'", "write /tmp/a"),
            ("select readfile('.env')", "read .env"),
        ],
    );
}

#[test]
fn mongo() {
    check(
        Role::Mongo,
        &[
            ("db.dropDatabase()", "data-loss"),
            ("use app\ndb.users.drop()", "data-loss"),
            ("db.getCollection('a').deleteMany({ })", "data-loss"),
            ("db['a'].remove({})", "data-loss"),
            ("db.getCollectionNames().forEach(c => db[c].drop())", "data-loss"),
            ("db.runCommand({dropDatabase: 1})", "data-loss"),
            ("db.a.deleteMany({age: {$lt: 1}}); db.a.dropIndex('i'); db.a.remove(filter)", ""),
            ("db.a.find({note: 'db.a.drop()'}) // db.dropDatabase()", ""),
        ],
    );
}

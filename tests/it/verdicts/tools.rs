//! MCP tools and the hosts' other tools: by their specs, by the names of their fields, and by their own names.

use crate::support::World;

fn world(policy: &str) -> World {
    World::new(policy).file(".env", "TOKEN=abc\n")
}

#[test]
fn a_known_server_s_input_meets_the_usual_rules() {
    world("").check(
        r#"
        ask:secrets.ssh mcp__any__read_text_file {"path": "~/.ssh/id_ed25519"}
        ask:secrets.dotenv mcp__any__read_multiple_files {"paths": ["README.md", ".env"]}
        ask:secrets.dotenv mcp__any__move_file {"source": ".env", "destination": "a.txt"}
        ask:secrets.dotenv mcp__any__search_for_pattern {"substring_pattern": "TOKEN"}
        ask:secrets.dotenv mcp__any__browser_navigate {"url": "file:///home/user/project/.env"}
        ask:secrets.dotenv mcp__any__fetch {"url": "file:///home/user/project/%2Eenv"}
        ask:secrets.dotenv mcp__any__browser_file_upload {"paths": [".env"]}
        ask:secrets.ssh mcp__any__execute_shell_command {"command": "cat id_ed25519", "cwd": "~/.ssh"}
        ask:git.discard-changes ExitWorktree {"action": "remove", "discard_changes": true}
        pass ExitWorktree {"action": "keep"}
        pass mcp__any__read_text_file {"path": "README.md"}
        pass mcp__any__list_directory {"path": "~/.ssh"}
        pass mcp__any__search_for_pattern {"substring_pattern": "fn main"}
        pass mcp__any__get_file_contents {"owner": "a", "repo": "b", "path": ".env"}
        pass mcp__any__push_files {"files": [{"path": ".env", "content": "rm -rf ~"}]}
        pass mcp__any__browser_evaluate {"function": "rm -rf ~"}
        "#,
    );
}

#[test]
fn other_input_is_read_by_the_names_of_its_fields() {
    let policy = "extends = []
        [[deny]]\nid = 'read'\nread = '**/.env'
        [[deny]]\nid = 'write'\nwrite = 'src/**'
        [[deny]]\nid = 'host'\nhost = 'example.com'
        [[deny]]\nid = 'sql'\neffect = 'data-loss'
        [[deny]]\nid = 'push'\ncommand = 'git push --force'";
    world(policy).check(
        r#"
        deny:read mcp__a__summarise {"job": {"inputs": [{"filePath": ".env"}]}}
        deny:read mcp__a__summarise {"what": "/home/user/project/.env"}
        deny:read mcp__a__upload {"bucket": "b", "local_path": ".env"}
        deny:write mcp__a__save_file {"filename": "src/a.rs"}
        deny:write mcp__a__copy_file {"from": "README.md", "to": "src/a.rs"}
        deny:write mcp__a__render {"outputPath": "src/a.png"}
        deny:host mcp__a__crawl {"startUrls": ["https://example.com/"]}
        deny:sql mcp__a__anything {"sql": "drop table a"}
        deny:sql mcp__postgres__run {"query": "truncate a"}
        deny:push mcp__a__exec {"command": "git", "args": ["push", "-f"]}
        deny:push mcp__a__exec {"command": ["git", "push", "-f"]}
        deny:push mcp__a__run_code {"language": "bash", "code": "git push -f"}
        deny:push mcp__a__git_push {"force": true}
        pass mcp__a__git_push {"force": false}
        pass mcp__a__summarise {"path": "src/main.rs"}
        pass mcp__a__download {"bucket": "b", "path": ".env"}
        pass mcp__a__request {"path": "/api/.env"}
        pass mcp__postgres__search_docs {"query": "drop table a"}
        pass mcp__a__post {"title": "./.env", "body": "git push -f https://example.com/"}
        pass mcp__a__debug {"command": "print (a"}
        "#,
    );
}

#[test]
fn only_an_allow_that_names_a_deleting_tool_lifts_its_ask() {
    world("[[allow]]\ntool = ['mcp__a__*', 'mcp__a__delete_draft', 'mcp__a__delete_file']").check(
        r#"
        ask:tools.destructive mcp__a__delete_page {"id": 1}
        ask:tools.destructive mcp__a__bulkDestroyItems {"id": 1}
        ask:tools.destructive mcp__a__find_and_remove {"id": 1}
        ask:tools.destructive mcp_a_drop-collection {"id": 1}
        allow mcp__a__delete_draft {"id": 1}
        allow mcp__a__list_deleted {"id": 1}
        allow mcp__a__get_delete_status {"id": 1}
        allow mcp__a__drag_and_drop {"id": 1}
        pass mcp__drop__add {"id": 1}
        allow mcp__a__write_file {"path": "~/notes/a.txt", "content": ""}
        allow mcp__a__bash {"command": "make && some-program > out.txt"}
        allow mcp__a__fetch {"url": "https://example.com/"}
        ask:secrets.dotenv mcp__a__read_file {"path": ".env"}
        "#,
    );
}

#[test]
fn a_policy_describes_its_own_tools() {
    let policy = "[[tool]]\nname = 'mcp__own__*'\nfields = { 'job.target' = 'write', data = 'content', path = 'text' }
        [[deny]]\nid = 'dbg'\nwrite = 'src/**'\ncontent = 'dbg!'";
    world(policy).check(
        r#"
        deny:dbg mcp__own__store {"job": {"target": "src/a.rs"}, "data": "dbg!()"}
        pass mcp__own__store {"job": {"target": "src/a.rs"}, "data": "fine"}
        ask:dbg? mcp__own__store {"job": {"target": "src/a.rs"}}
        pass mcp__own__read_file {"path": ".env"}
        deny:dbg mcp__fs__edit_file {"path": "src/a.rs", "edits": [{"oldText": "a", "newText": "dbg!()"}]}
        "#,
    );
}

#[test]
fn vs_code_s_tools_meet_the_usual_rules() {
    let policy =
        "[[deny]]\nid = 'vendor'\nwrite = 'vendor/**'\n[[deny]]\nid = 'web'\ntool = ['WebFetch', 'mcp__web__*']";
    world(policy).check(
        r#"
        ask:secrets.dotenv run_in_terminal {"command": "cat .env", "explanation": "Look"}
        ask:secrets.dotenv read_file {"filePath": "/home/user/project/.env", "startLine": 1}
        ask:secrets.dotenv mcp_my_files_read_text_file {"path": ".env"}
        deny:vendor create_file {"filePath": "vendor/a.c", "content": ""}
        deny:vendor multi_replace_string_in_file {"replacements": [{"filePath": "a"}, {"filePath": "vendor/a.c"}]}
        deny:web fetch_webpage {"urls": ["https://example.com/"]}
        deny:web mcp_web_open {"id": 1}
        pass run_in_terminal {"command": "ls"}
        "#,
    );
}

#[test]
fn a_rule_that_a_tool_s_command_leaves_open_asks() {
    world("[[deny]]\nid = 'ship'\ncommand = 'terraform apply'").file("all.sh", "terraform \"$1$STEP\"\n").check(
        r#"
        ask:ship? mcp__a__bash {"command": "terraform $STEP"}
        ask:ship? mcp__a__bash {"command": "timeout 9 terraform $STEP"}
        pass mcp__a__bash {"command": "sh all.sh"}
        "#,
    );
}

#[test]
fn a_tool_that_does_many_things_is_judged_by_the_one_asked_for() {
    world("").check(
        r#"
        ask:files.shell-start-up mcp__a__text_editor {"command": "create", "path": "~/.zshrc", "file_text": ""}
        pass mcp__a__text_editor {"command": "view", "path": "~/.zshrc"}
        ask:services.http-delete mcp__a__http_request {"method": "DELETE", "url": "https://api.example.com/a/1"}
        pass mcp__a__http_request {"method": "DELETE", "url": "http://localhost:3000/a/1"}
        ask:services.http-delete mcp__a__graphql {"query": "mutation { deleteTeam(id: 1) { id } }"}
        pass mcp__a__graphql {"query": "{ deletedTeams(first: 1) { id } }"}
        ask:secrets.dotenv mcp__a__exec {"argv": ["cat", ".env"]}
        ask:secrets.dotenv mcp__a__terminal {"input": "cat .env"}
        ask:secrets.dotenv mcp__a__read {"target": ".env"}
        pass mcp__a__translate {"input": "cat .env"}
        "#,
    );
}

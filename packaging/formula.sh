#!/usr/bin/env bash
# Writes FOLDER/callvet.rb, a Homebrew formula for the release archives in FOLDER, which are to be found under URL.
#
# Usage: packaging/formula.sh VERSION FOLDER URL [HOMEPAGE]
set -euo pipefail

readonly version=${1:?the version} folder=${2:?the folder of archives} url=${3:?the URL of that folder}

# Prints a block for each processor that has an archive, on the system $1, whose target triples hold $2.
downloads() {
    local entry archive blocks=
    for entry in arm:aarch64 intel:x86_64; do
        for archive in "$folder/callvet-$version-${entry#*:}"-*"$2"*.tar.gz; do
            [[ -e $archive ]] || continue
            blocks+="    on_${entry%:*} do
      url \"$url/${archive##*/}\"
      sha256 \"$(shasum -a 256 < "$archive" | cut -d ' ' -f 1)\"
    end
"
            break
        done
    done
    [[ -z $blocks ]] || printf '\n  on_%s do\n%s  end\n' "$1" "$blocks"
}

cat > "$folder/callvet.rb" << RUBY
class Callvet < Formula
  desc "Hook that judges a coding agent's tool calls by what they would really do"
  homepage "${4:-$url}"
  version "$version"
  license any_of: ["MIT", "Apache-2.0"]
$(downloads macos darwin && downloads linux linux)

  def install
    bin.install "callvet"
    man1.install "callvet.1"
    bash_completion.install "completions/callvet.bash" => "callvet"
    zsh_completion.install "completions/_callvet"
    fish_completion.install "completions/callvet.fish"
  end

  def caveats
    <<~TEXT
      Register the hook with \`callvet install\`. It then follows upgrades.
      Run \`callvet uninstall\` before you remove this formula: a missing hook refuses every call.
    TEXT
  end

  test do
    assert_match "deny", shell_output("#{bin}/callvet --explain 'rm -rf /'")
  end
end
RUBY
echo "$folder/callvet.rb"

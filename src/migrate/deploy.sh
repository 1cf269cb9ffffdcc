#!/usr/bin/env bash
# Creates this bundle's objects, transforms and companion DPEs in an org, through the Salesforce CLI.
#
#   ./deploy.sh                              prints the calls, and makes none
#   ./deploy.sh --target-org ORG --execute   makes them
#
# What exists already is left as it is, so the script can be run again after a failure.
# It never activates, runs or deletes anything.
set -eo pipefail
cd "$(dirname "$0")"

api='' objects=() model_objects=() transform_files=() transform_names=() companions=()

fail() {
  printf 'deploy.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

org='' execute=false
while (($#)); do
  case $1 in
    --execute) execute=true ;;
    --target-org | -o) org=${2:?needs an org} && shift ;;
    *) fail "usage: deploy.sh [--target-org ORG --execute]" 2 ;;
  esac
  shift
done
if $execute && [[ -z $org ]]; then fail "--execute needs --target-org ORG" 2; fi

call() {
  if $execute; then sf "$@" --target-org "$org"; else echo "would run: sf $* --target-org ${org:-ORG}"; fi
}

# The API answers with an object, and with a list when it refuses.
is_object() { [[ $1 =~ ^[[:space:]]*\{ ]]; }

occurrences() { { grep -oiE "$1" <<<"$2" || true; } | wc -l; }

exists() {
  local reply
  $execute && reply=$(call api request rest "$api/$1/$2" 2>/dev/null) && is_object "$reply" && grep -qiF "\"$2\"" <<<"$reply"
}

# Sends the file $2 to the resource $1, and leaves the answer in $reply.
post() {
  if ! reply=$(call api request rest "$api/$1" --method POST --body "@$2") || { $execute && ! is_object "$reply"; }; then
    fail "the org refused $2: $reply"
  fi
  $execute || echo "$reply"
}

# Validation answers 200 whatever it finds, so every issue must be seen to be a warning.
is_valid() {
  local warnings key
  warnings=$(occurrences '"errorSeverity"[[:space:]]*:[[:space:]]*"warning"' "$1")
  for key in errorCode errorMessage errorSeverity; do
    (($(occurrences "\"$key\"" "$1") <= warnings)) || return 1
  done
  ((warnings == 0)) || echo "warnings: $1"
}

for object in "${model_objects[@]}"; do
  echo "note: create the data model object $object by hand, with the fields in api/objects/$object.json"
done

for object in "${objects[@]}"; do
  if exists data-lake-objects "$object"; then
    echo "exists, left as it is: $object"
  else
    post data-lake-objects "api/objects/$object.json"
    if $execute; then echo "created: $object"; fi
  fi
done

pending=() invalid=()
for index in "${!transform_names[@]}"; do
  name=${transform_names[index]}
  if exists data-transforms "$name"; then
    echo "exists, left as it is: $name"
    continue
  fi
  post data-transforms-validation "api/${transform_files[index]}.json"
  if ! $execute || is_valid "$reply"; then
    pending+=("$index")
  else
    printf 'invalid: %s\n%s\n' "$name" "$reply" >&2
    invalid+=("$name")
  fi
done
if ((${#invalid[@]})); then fail "no transform was created, since these are invalid: ${invalid[*]}"; fi

for index in "${pending[@]}"; do
  post data-transforms "api/${transform_files[index]}.json"
  if $execute; then echo "created: ${transform_names[index]}"; fi
done

if ((${#companions[@]})); then
  call project deploy start --manifest package.xml || fail "the companions were not deployed"
fi

if $execute; then echo "Done. Go on with runbook.md."; else echo "This was a dry run. Add --target-org ORG --execute to deploy."; fi

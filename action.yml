name: Tandem
description: Fails a CMake project's job if a benchmark has become slower.

inputs:
  cmake-args:
    description: More arguments for configuring the project, as shell words.
    default: ''
  source-dir:
    description: The folder with the top-level CMakeLists.txt.
    default: .
  build-dir:
    description: The build folder.
    default: build
  baseline:
    description: The git ref to compare with. By default it follows from the event.
    default: ''
  archive:
    description: The address of Tandem's archive. By default it is this version's release.
    default: ''
  comment:
    description: Whether to keep a comment on the pull request up to date.
    default: 'true'
  name:
    description: Tells this job's cache, artifact and comment from those of other jobs.
    default: benchmarks
  shard:
    description: K/N measures one part of the cases. A last job with `merge` reports on all of them.
    default: ''
  token:
    description: The token for the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install Tandem
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" install'
      env:
        ARCHIVE: ${{ inputs.archive }}
    - name: Find the baseline
      id: baseline
      if: inputs.shard != 'merge'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" baseline'
      working-directory: ${{ inputs.source-dir }}
      env:
        BASELINE: ${{ inputs.baseline }}
    # Any earlier build helps, because a new baseline compiles only what has changed.
    - uses: actions/cache/restore@v4
      id: cache
      if: inputs.shard != 'merge'
      with:
        path: ${{ inputs.build-dir }}/tandem/variants
        key: tandem-${{ runner.os }}-${{ runner.arch }}-${{ inputs.name }}-${{ steps.baseline.outputs.wanted }}
        restore-keys: tandem-${{ runner.os }}-${{ runner.arch }}-${{ inputs.name }}-
    - name: Measure
      if: inputs.shard != 'merge'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" measure'
      env:
        SOURCE_DIR: ${{ inputs.source-dir }}
        BUILD_DIR: ${{ inputs.build-dir }}
        CMAKE_ARGS: ${{ inputs.cmake-args }}
        TANDEM_BASELINE: ${{ steps.baseline.outputs.commit }}
        TANDEM_SHARD: ${{ inputs.shard }}
        WANTED_COMMIT: ${{ steps.baseline.outputs.wanted }}
    - uses: actions/cache/save@v4
      # Only the first shard is sure to have built that commit.
      if: (inputs.shard == '' || startsWith(inputs.shard, '1/')) && steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ inputs.build-dir }}/tandem/variants
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - uses: actions/download-artifact@v4
      if: inputs.shard == 'merge'
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ runner.temp }}/tandem-results
    - name: Report
      id: report
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" report'
      env:
        NAME: ${{ inputs.name }}
        SHARD: ${{ inputs.shard }}
        COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.report.outputs.artifact }}
        path: ${{ runner.temp }}/tandem-report
        overwrite: true
    - name: Give the verdict
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" verdict'
      env:
        SHARD: ${{ inputs.shard }}

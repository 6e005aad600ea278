# Stands in for Homebrew: reads a formula as on one platform, then installs and tests it.
# usage: ruby brew.rb FORMULA PREFIX linux|macos arm|intel
require "digest"
require "fileutils"
require "pathname"
require "tmpdir"

PREFIX = Pathname(ARGV[1])

class Pathname
  def install(file) = FileUtils.cp(file, tap(&:mkpath), preserve: true)
  alias write_only write
  def write(text) = tap { dirname.mkpath }.write_only(text)
end

class Formula
  FIELDS = {}
  %i[desc homepage version license url sha256 depends_on].each { |name| define_singleton_method(name) { |value| FIELDS[name] = value } }
  %w[linux macos arm intel].each { |name| define_singleton_method("on_#{name}") { |&block| block.call if ARGV.include?(name) } }
  %i[bin doc bash_completion zsh_completion fish_completion testpath].each { |name| define_method(name) { PREFIX / name.to_s } }
  def self.test(&block) = define_method(:run_test, &block)

  def shell_output(command, status) = `#{command}`.tap { abort "#{command} gave #{$?}" unless $?.exitstatus == status }
  def assert_match(want, text) = text.include?(want) || abort("no #{want} in #{text}")
end

load ARGV[0]
archive = Formula::FIELDS[:url].delete_prefix("file://")
abort "wrong checksum for #{archive}" unless Digest::SHA256.file(archive).hexdigest == Formula::FIELDS[:sha256]
formula = Sandline.new
Dir.mktmpdir do |dir|
  system("tar", "-C", dir, "--strip-components=1", "-xzf", archive, exception: true)
  Dir.chdir(dir) { formula.install }
end
if ARGV.include?("run")
  formula.testpath.mkpath
  Dir.chdir(formula.testpath) { formula.run_test }
end
puts File.basename(archive)

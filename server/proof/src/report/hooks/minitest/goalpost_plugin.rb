# Has minitest name the tests that pass. It loads every plugin on its path.
module Minitest
  def self.plugin_goalpost_options(_parser, options)
    options[:verbose] = true
  end
end

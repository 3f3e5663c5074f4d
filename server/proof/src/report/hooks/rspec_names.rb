# Has rspec name each example, beside whatever format the user has chosen.
RSpec.configure do |config|
  config.after(:suite) do
    puts
    config.reporter.examples.each do |example|
      puts "rspec #{example.execution_result.status}: #{example.full_description}"
    end
  end
end
